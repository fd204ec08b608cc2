#pragma once

#include "package/pack.hpp"

namespace cuship::package {

/// Runs the plan's smoke command far from the build: in the unpacked archive and its companion or, for each
/// Python, in a new virtual environment with the wheels installed. Then does the same for each part. Returns
/// an error if it fails.
Findings run_smoke_test(const plan::Plan& plan, const std::vector<PackedFile>& packed, Log& log);

}  // namespace cuship::package
