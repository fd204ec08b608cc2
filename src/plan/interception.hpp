#pragma once

// The variables with which a compile step intercepts its compilers. monitor/interception.hpp says how they
// work.

#include "plan/compile_plan.hpp"

namespace cuship::plan {

/// The log of the build that has `workspace`. `folder` is the one with cuship's libraries.
fs::path nvcc_log_in(std::string_view folder, const Workspace& workspace);
/// The flag at the start of NVCC_PREPEND_FLAGS that makes nvcc log its work.
std::string nvcc_log_flag(const fs::path& log);

/// A step that runs the project's compiles in the build folder, and intercepts them.
Step compile_step(const CompilePlan& plan, std::string name, Strings argv);

/// `step` as a user would run it by hand.
Step as_run_by_hand(Step step);

}  // namespace cuship::plan
