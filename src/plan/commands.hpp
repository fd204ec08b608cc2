#pragma once

// From a step of the plan to a command that can run, and to one that the user can type.

#include <string>

#include "base/process.hpp"
#include "plan/compile_plan.hpp"

namespace cuship::plan {

/// `step` with the plan's environment. Its placeholders must have been filled in.
Command command_for(const CompilePlan& plan, const Step& step);

/// A line for the system's shell that runs `command` again, in its folder and with the plan's variables.
std::string line_to_repeat(const CompilePlan& plan, const Command& command);

}  // namespace cuship::plan
