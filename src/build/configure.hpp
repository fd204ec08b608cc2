#pragma once

#include <vector>

#include "base/log.hpp"
#include "compiler/compile_commands.hpp"
#include "plan/plan.hpp"

namespace cuship::build {

/// Runs the plan's configure step, and returns the compiles that its targets need, as the launcher will run
/// them.
std::vector<compiler::CompileCommand> configure(const plan::Plan& plan, Log& log);

/// Every command that the variant's targets need, one on each line.
std::string needed_commands(const plan::Plan& plan);

/// The text of the configured project's build.ninja.
std::string read_ninja_file(const plan::Plan& plan);

/// Whether the project runs commands of its own, as FindCUDA does. Any of them may start nvcc.
bool has_custom_commands(std::string_view ninja_file);
/// Whether it runs any before or after a link.
bool has_link_commands(std::string_view ninja_file);

/// A CUDA compile as the launcher will run it: with the list and the host compiler that the plan forces.
Strings as_forced(const plan::CompilePlan& plan, const Strings& argv);

}  // namespace cuship::build
