#pragma once

// A shard gives its build an empty object, a *placeholder*, for each file that another shard compiles.
//
// Several shards may share one file's architectures. Each runs the whole nvcc command, in which the stand-ins
// only look up the other shards' steps. If one is missing, nvcc is stopped before it packs the images. The
// shard then uploads its own steps and looks again. So the shard that ends last finds them all and makes the
// object, and none waits for another.

#include "launcher/compile_record.hpp"
#include "launcher/settings.hpp"

namespace cuship::launcher {

/// Whether it is C or C++ by its name. Shards share out no header or assembly.
bool is_cpp_source(const fs::path& file);

/// Whether no part of this compile is this shard's.
bool is_another_shards(const LauncherSettings& settings, const compiler::CompileLine& line);
/// The architectures of this compile, such as "90a", that other shards have.
Strings archs_of_other_shards(const LauncherSettings& settings, const compiler::CompileLine& line);
/// Uploads what this shard has made, and then says whether the store has the steps under these keys.
bool other_shards_have_made(const LauncherSettings& settings, const Strings& steps);

/// The command with an empty file for its source, so that the build finds an object and goes on.
Strings placeholder_command(const LauncherSettings& settings, const compiler::CompileLine& line);
/// In a shard, a link lacks the code of the other shards' files. It must not stop the build for that.
Strings tolerating_placeholders(const compiler::CompileLine& line);

bool has_placeholders(const LauncherSettings& settings);
bool has_cpp_placeholders(const LauncherSettings& settings);
/// Whether the build has come to every file that the share lists for this shard.
bool has_met_own_files(const ShardShare& share, const std::vector<CompileRecord>& records);

/// The name by which a ShardShare knows an object or a source.
std::string full_path_of(const fs::path& folder, const std::string& file);

}  // namespace cuship::launcher
