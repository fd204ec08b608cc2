#pragma once

// Asking the compiler about every file would take as long as a build. So the text of the source first says
// which compiles are worth asking.

#include "compiler/compile_commands.hpp"
#include "compiler/compile_line.hpp"
#include "plan/plan.hpp"

namespace cuship::trial {

/// A file of the project's that a compile would read if every #if were true.
struct ReachedFile {
  std::string text;
  Strings outside_headers;  ///< Those that it includes, and that the project has no file of that name for.
  const compiler::CompileCommand* compile = nullptr;  ///< The nearest that reaches it.
};

/// Follows the includes of `compiles` by their file names alone, and visits each file once.
void visit_reached_files(const fs::path& source, const std::vector<compiler::CompileCommand>& compiles,
                         const std::function<void(const ReachedFile&)>& visit);

/// The command of `compile` for one architecture, with no dependency file.
compiler::CompileLine for_inspection(const plan::Plan& plan, const compiler::CompileCommand& compile);

}  // namespace cuship::trial
