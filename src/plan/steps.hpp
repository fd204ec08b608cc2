#pragma once

// The two kinds of build. Each adds its steps, environment, reasons and findings to a plan whose pins and
// sizes are decided.

#include "plan/plan.hpp"

namespace cuship::plan {

void plan_cmake_steps(Plan& plan);
void plan_command_steps(Plan& plan);

/// Whether this CMake takes `suffix` in CMAKE_CUDA_ARCHITECTURES.
bool cmake_accepts(const Version& cmake, cuda::Suffix suffix);

}  // namespace cuship::plan
