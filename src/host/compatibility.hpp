#pragma once

#include "base/finding.hpp"
#include "host/programs.hpp"
#include "host/toolkit.hpp"

namespace cuship::host {

/// A `host-compiler` error when nvcc will refuse `compiler`. The limits come from the toolkit's own
/// crt/host_config.h, or failing that from the table. A warning instead when `nvcc_flags` has
/// -allow-unsupported-compiler.
Findings check_host_compiler(const Compiler& compiler, const Toolkit& toolkit,
                             const Strings& nvcc_flags = {});

}  // namespace cuship::host
