#pragma once

#include "launcher/settings.hpp"
#include "plan/compile_plan.hpp"

namespace cuship::build {

/// Compiles one trivial file through the launcher with the real list, so that a broken toolchain
/// shows before the long build. Throws a system error if it does not compile.
void run_trial_compile(const plan::CompilePlan& plan, const launcher::LauncherSettings& launcher);

/// A command has no configure step to hide the trial behind, so its trial runs only once it has failed. If
/// that fails too, this throws both errors.
void blame_toolchain(const plan::CompilePlan& plan, const launcher::LauncherSettings& launcher,
                     const Error& failure);

}  // namespace cuship::build
