#pragma once

#include <vector>

#include "plan/compile_commands.hpp"
#include "release/launcher_files.hpp"
#include "release/session.hpp"

namespace cuship::release {

/// Runs the plan's configure step, and returns the compiles that its targets need.
std::vector<plan::CompileCommand> configure(Session& session, const LauncherSettings& launcher);

/// Compiles one trivial file through the launcher with the real list, so that a broken cache or toolchain
/// shows before the long build. Returns false if that worked only without the cache's remote storage.
bool try_launcher(Session& session, const LauncherSettings& launcher);

}  // namespace cuship::release
