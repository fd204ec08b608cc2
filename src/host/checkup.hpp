#pragma once

// Checks of the machine, for `doctor` and for a build's readiness.

#include <cstdint>

#include "base/finding.hpp"
#include "host/machine.hpp"
#include "host/programs.hpp"
#include "host/toolkit.hpp"

namespace cuship::host {

/// Missing or old CMake, Ninja, ccache and compiler. Without `needs_cmake` the first two are not checked.
Findings check_programs(const Programs& programs, bool needs_cmake,
                        const std::string& requested_compiler = {});

/// Checks that the disk of `folder`, which has `free` bytes left, has room for a build.
Findings check_disk(const fs::path& folder, std::uint64_t free);

/// Whether cuship could write to `folder`. It leaves nothing behind.
Findings check_writable(const fs::path& folder);

/// Warns if there is less memory than one compile for each core needs.
Findings check_memory(const Resources& resources);

/// Reports missing headers, libraries and, on Windows, runtime DLLs.
Findings check_toolkit(const Toolkit& toolkit, const Strings& libraries);

/// This platform's own settings.
Findings check_platform();

}  // namespace cuship::host
