#pragma once

// The libraries that cuship preloads. A program that inherits LD_PRELOAD may belong to another user, or may
// outlive the build, and its loader complains if a library is missing. So they lie in a folder that anyone
// can read, and that stays: /tmp/cuship-UID/DIGEST.

#include "base/files.hpp"

namespace cuship::build {

inline constexpr const char* watcher_name = "watcher.so";

/// Writes whichever of them are missing, and returns their folder. On Windows there are none.
fs::path install_preloads();

}  // namespace cuship::build
