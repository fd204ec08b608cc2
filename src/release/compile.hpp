#pragma once

#include "release/launcher_files.hpp"
#include "release/session.hpp"

namespace cuship::release {

// Both halve the jobs and go on when a compile is killed for memory. They throw the first compiler error,
// with the command that repeats it.

/// Runs Ninja on `targets`, or on the default ones.
void compile_with_ninja(Session& session, LauncherSettings& launcher, const Strings& targets);

/// Runs the variant's own commands in the copy of the source.
void compile_with_commands(Session& session, LauncherSettings& launcher);

}  // namespace cuship::release
