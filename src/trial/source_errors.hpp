#pragma once

#include "compiler/compile_commands.hpp"
#include "compiler/diagnosis.hpp"
#include "plan/plan.hpp"

namespace cuship::trial {

struct SourceError {
  const compiler::CompileCommand* compile = nullptr;
  compiler::Diagnosis diagnosis;
};

/// Has the compilers parse files for a few seconds, and gives the first that has an error. Those that seem to
/// use what the toolkit has dropped go first, and then the CUDA files. A header that is missing does not
/// count, unless it is the toolkit's, since the build may generate it.
std::optional<SourceError> first_source_error(const plan::Plan& plan,
                                              const std::vector<compiler::CompileCommand>& compiles);

}  // namespace cuship::trial
