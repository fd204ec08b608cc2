#pragma once

// `cuship launch` stands in front of every compiler that a build starts. It pins the command, makes its
// output independent of the folder, has it compiled or taken from the store, and records what that cost.

#include "base/process.hpp"
#include "launcher/settings.hpp"
#include "launcher/slots.hpp"

namespace cuship::launcher {

/// It runs once `argv` has compiled CUDA and before the build learns so, while the compile's folder,
/// variables and files are as they were. It does not run for a command that cannot be repeated.
using AfterCudaCompile = std::function<void(const LauncherSettings&, const Strings& argv, Slot&)>;

/// Runs the compiler command `argv` in the current folder. The caller passes its two streams on. A command
/// that compiles nothing, such as a link, may replace this process.
ProcessResult launch(const LauncherSettings& settings, Strings argv, const AfterCudaCompile& after);

}  // namespace cuship::launcher
