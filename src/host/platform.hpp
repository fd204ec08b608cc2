#pragma once

// The conventions of each platform, for this folder's own use.

#include <optional>
#include <vector>

#include "base/files.hpp"
#include "base/finding.hpp"
#include "base/text.hpp"

namespace cuship::host::platform {

/// Where programs keep caches for this user.
std::optional<fs::path> user_cache_folder();
std::optional<fs::path> home_folder();

/// C++ compilers to try, in order.
Strings default_compilers();

/// Where toolkits are usually installed, in order. `*` matches within a name.
Strings standard_toolkit_patterns();

/// Where NVIDIA's wheels go in a Python environment, relative to it.
const char* wheel_pattern();

/// The folders, relative to a toolkit's root, that may hold its runtime libraries, best first.
Strings library_folder_names();

/// System settings that would get in a build's way.
Findings check_settings();

}  // namespace cuship::host::platform
