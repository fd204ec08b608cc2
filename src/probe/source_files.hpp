#pragma once

// Which files make up a project, and copying them. Nothing here writes to the user's checkout.

#include <functional>
#include <map>
#include <optional>

#include "base/files.hpp"

namespace cuship::probe {

/// Whether a file or folder is one that cuship has written, and so no part of the project.
using IsOutput = std::function<bool(const fs::path&)>;

/// Whether `path` is something that cuship keeps in its cache folder or in a --work-dir. Either may be a
/// folder that holds files of the project's too.
bool is_cache_or_workspace(const fs::path& path, const fs::path& cache_folder);

enum class Tracking { tracked, untracked };
using SourceFiles = std::map<fs::path, Tracking>;

/// What is under `source`, in its submodules too, less what git ignores. Outside git, everything counts as
/// untracked. A tracked file is listed even where `is_output` would leave it out.
SourceFiles list_source_files(const fs::path& source, const IsOutput& is_output);

/// Whether a compiler, a linker or a wheel's backend has made it.
bool is_compiled(const fs::path& file);

/// Copies `files` from under `source`. With `date_for_compiled`, compiled files get that date. Returns a
/// finding for each untracked file that cannot be read, and throws for a tracked one.
Findings copy_source_files(const SourceFiles& files, const fs::path& source, const fs::path& destination,
                           std::optional<fs::file_time_type> date_for_compiled = {});

}  // namespace cuship::probe
