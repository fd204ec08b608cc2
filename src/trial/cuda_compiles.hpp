#pragma once

#include "compiler/compile_commands.hpp"
#include "plan/plan.hpp"

namespace cuship::trial {

/// Every compile of a CUDA file in a configured project, with the list that the launcher will give it. Those
/// of the project's own commands, as with FindCUDA, are added to those that CMake has `listed`.
std::vector<compiler::CompileCommand> cuda_compiles(const plan::Plan& plan,
                                                    std::vector<compiler::CompileCommand> listed);

}  // namespace cuship::trial
