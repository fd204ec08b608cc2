#pragma once

// How `cuship audit` learns a variant's real list and its gates, without building it.

#include <vector>

#include "checks/source_gates.hpp"
#include "plan/plan.hpp"

namespace cuship::trial {

/// What configuring a project shows, without a compile.
struct Configured {
  cuda::ArchList archs;  ///< The list that it would really compile.
  checks::Sources sources;
  audit::ComparisonOptions comparison;  ///< For comparing its files again.
  Findings findings;                    ///< From CMake and the pin check.
};

/// Configures a CMake project in its workspace, and compares its files for `gpus`. Throws if configuring
/// fails.
Configured configure_only(const plan::Plan& plan, const std::vector<int>& gpus);

}  // namespace cuship::trial
