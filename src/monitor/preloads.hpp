#pragma once

// The libraries that cuship preloads. Each version of them has a folder in host::preload_folder().

#include "base/files.hpp"

namespace cuship::monitor {

inline constexpr const char* watcher_name = "watcher.so";

/// Writes whichever of them are missing, and returns their folder. On Windows there are none.
fs::path install_preloads();

}  // namespace cuship::monitor
