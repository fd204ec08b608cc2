#pragma once

// `cuship launch` stands in front of every compile. It makes the output independent of the folder, asks
// ccache only where its answer cannot be stale, and records what the compile cost.

#include "base/process.hpp"
#include "release/launcher_files.hpp"

namespace cuship::release {

/// Runs the compiler command `argv` in the current folder. The caller passes its two streams on.
ProcessResult launch(const LauncherSettings& settings, const Strings& argv);

/// A ccache command that uses cuship's cache and configuration, and nothing of the user's.
Command ccache_command(const LauncherSettings& settings, const Strings& arguments);

/// `aliases` as seen from `folder`: the same text in every workspace.
std::vector<PathAlias> relative_aliases(const std::vector<PathAlias>& aliases, const fs::path& folder);

}  // namespace cuship::release
