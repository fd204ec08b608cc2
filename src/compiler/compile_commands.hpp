#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "compiler/nvcc_line.hpp"

namespace cuship::compiler {

/// One entry of compile_commands.json.
struct CompileCommand {
  fs::path folder;
  fs::path file;       ///< Absolute.
  std::string output;  ///< The object, relative to the build folder: its name as a Ninja target.
  Strings argv;        ///< With response files read in.

  /// Whether nvcc or Clang compiles device code here.
  bool is_cuda() const;
  /// Whether a shell would fill in some of its words, as in a command that make has listed.
  bool needs_shell() const { return join(argv, " ").find_first_of("`$") != std::string::npos; }
};

std::vector<CompileCommand> read_compile_commands(const fs::path& file);

}  // namespace cuship::compiler
