#pragma once

// What would stop a build whose project configures and keeps to the pin. Each check gives an error with its
// fix.

#include "compiler/compile_commands.hpp"
#include "init/trial.hpp"
#include "plan/plan.hpp"

namespace cuship::trial {

using Compiles = std::vector<compiler::CompileCommand>;

/// Has nvcc read its options and ask the host compiler for its version.
Findings check_flags(const plan::Plan& plan, const compiler::CompileCommand& compile);

/// Has the compilers parse some files, and notes in `trial` what an error shows the toolkit to have dropped.
Findings check_source(const plan::Plan& plan, const Compiles& compiles, init::Trial& trial);

/// Finds a link whose first folder with a CUDA runtime is not the plan's toolkit.
Findings check_linked_toolkit(const plan::Plan& plan, const std::vector<Strings>& links);

/// Finds -march=native, and the line of a build file that has it.
Findings check_cpu_options(const plan::Plan& plan, const Compiles& compiles);

}  // namespace cuship::trial
