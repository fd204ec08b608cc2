#pragma once

#include "base/error.hpp"
#include "plan/compile_plan.hpp"

namespace cuship::build {

/// After a compile has failed, compiles one trivial file through the launcher with the real list. If that
/// fails too, this throws both errors.
void blame_toolchain(const plan::CompilePlan& plan, const Error& failure);

}  // namespace cuship::build
