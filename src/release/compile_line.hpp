#pragma once

// Reading and rewriting one compiler command. Nothing here touches the disk.

#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "plan/compile_commands.hpp"

namespace cuship::release {

enum class Driver { nvcc, gcc_like, msvc, other };

struct CompileLine {
  Strings argv;
  Driver driver = Driver::other;
  bool cuda = false;   ///< It compiles device code.
  std::string source;  ///< Empty unless it turns exactly one source into one object.
  std::string output;
  std::string depfile;  ///< Empty if it writes none.
  /// Why the cache could return a wrong result for it. Empty if it is safe.
  std::string obstacle;
};

/// Also respells options into the forms that ccache knows, and widens -MMD to list system headers.
CompileLine read_compile_line(const Strings& argv);

/// One command for each CUDA file that nvcc's `argv` compiles in `folder`, with the other inputs left out.
std::vector<plan::CompileCommand> cuda_compiles_in(const Strings& argv, const fs::path& folder);

/// Whether `source` is one of the trivial files with which CMake, Autoconf or Meson try out a compiler.
bool is_compiler_probe(const fs::path& source);

/// A folder, and a way to it that is the same in every checkout.
struct PathAlias {
  std::string real;
  std::string alias;
};

/// Rewrites source, output and include paths with the first alias that fits. Macro values are left alone.
Strings with_aliases(const Strings& argv, const std::vector<PathAlias>& aliases);

/// Without nvcc's --threads, which changes no output and so must not be part of the cache's key.
Strings without_nvcc_threads(const Strings& argv);

/// Flags that make nvcc's output depend on neither the process nor the folder.
Strings deterministic_nvcc_flags(const CompileLine& line, const Version& toolkit);

/// The folders that -I, -isystem and their kin name, as written.
Strings include_folders(const Strings& argv);

/// The prerequisites in a Makefile-style dependency file.
Strings read_dependencies(std::string_view text);

}  // namespace cuship::release
