#pragma once

// ccache's depend mode is only as good as the compiler's list of the files that it read. Where that list may
// fall short, one tiny compile shows whether it does. Each function returns why not, or nothing if it is
// whole.

#include <string>

#include "base/files.hpp"

namespace cuship::release {

/// A translated cl words /showIncludes in a way that ccache does not see.
std::string doubt_about_msvc(const fs::path& compiler);

/// The list must cover the host pass and every architecture's pass.
std::string doubt_about_nvcc(const fs::path& nvcc, const fs::path& host_compiler);

}  // namespace cuship::release
