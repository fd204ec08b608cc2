#pragma once

#include "compiler/compile_commands.hpp"
#include "plan/plan.hpp"

namespace cuship::trial {

/// NVIDIA's libraries whose headers `compiles` really include, since some are used without being linked. The
/// text of the source says which files may do so, and the preprocessor, with their own options, whether they
/// do.
Strings included_libraries(const plan::Plan& plan, const std::vector<compiler::CompileCommand>& compiles);

}  // namespace cuship::trial
