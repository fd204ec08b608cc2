#pragma once

// The folders that a variant's commands start from.

#include "base/log.hpp"
#include "plan/compile_plan.hpp"
#include "probe/source_files.hpp"

namespace cuship::build {

/// Gives the workspace a fresh copy of the project's whole repository, in which git knows the commit and its
/// tags. Returns a finding for each file that had to be left out.
Findings copy_checkout(const plan::CompilePlan& plan, const probe::IsOutput& is_output, Log& log);

/// Empties the folders of the last Python's build, and makes `python`, `python3` and `pip` start this one.
void begin_wheel_build(const plan::CompilePlan& plan, const host::Python& python);

}  // namespace cuship::build
