#pragma once

// Reading and rewriting one compiler command.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "compiler/compile_commands.hpp"
#include "compiler/response_files.hpp"

namespace cuship::compiler {

struct CompileLine {
  Strings argv;
  Driver driver = Driver::other;
  bool cuda = false;   ///< It compiles device code.
  std::string source;  ///< Empty unless it turns exactly one source into one file of code.
  std::string output;
  std::optional<std::string> uncacheable_reason;  ///< Why the cache could return a wrong result for it.
  std::vector<ResponseFile> response_files;       ///< Those that have been read into `argv`.
};

CompileLine read_compile_line(const Strings& argv);

/// The first of the options among `words` with which a tool writes further files, reads some that neither the
/// preprocessed text nor its command shows, or suits its output to this machine.
std::optional<std::string> uncacheable_option(const Strings& words, Driver driver = Driver::nvcc);

/// Whether ccache can rightly cache a compile that has such an option. It never can for nvcc, since it sees
/// the text of only one architecture.
bool suits_ccache(const CompileLine& line);

/// Whether a dependency file is asked of a tool behind the driver's back, as by -Wp,-MD or -Xcompiler -MMD.
bool passes_on_dependency_options(const CompileLine& line);

/// Whether the output or the messages may name a macro or an include folder that the source does not use.
bool shows_its_command(const Strings& argv);

/// The option, such as -march=native, with which `argv` compiles for this very CPU. A later one can undo it.
std::optional<std::string> native_cpu_option(const Strings& argv);

/// Whether the output may hold the names and lines of the source, and so the name of the working folder.
bool records_source_lines(const Strings& argv);

/// The options of a compile that can change its code, less its architectures, by the name that a user would
/// give each: -DNDEBUG, -O, -fPIC.
std::map<std::string, Strings> options_by_name(const Strings& argv, Driver driver);

/// One command for each CUDA file that `argv` compiles in `folder`, with the other inputs left out.
std::vector<CompileCommand> cuda_compiles_in(const Strings& argv, const fs::path& folder);

/// The file that gets the code of the command's source: an object, a bare image, or what the command links.
fs::path code_file_of(const CompileCommand& command);

/// The objects and static libraries that `argv` may link, as far as it names them and their folders.
std::vector<fs::path> static_inputs_of(const Strings& argv);

/// Whether `argv` makes code of some source with a native_cpu_option(), and does not only ask about that
/// option.
bool compiles_for_native_cpu(const Strings& argv);

/// Whether CMake, Autoconf or Meson are trying out a compiler with this file, or in this folder.
bool is_compiler_probe(const fs::path& path);

/// A folder, and a way to it that is the same in every checkout.
struct PathAlias {
  std::string real;
  std::string alias;

  static auto fields(auto& self) { return std::tie(self.real, self.alias); }
};

/// `path` by way of the first alias that fits, if one does.
std::string aliased(const std::string& path, const std::vector<PathAlias>& aliases);

/// Rewrites source, output and include paths with aliased(). Macro values are left alone.
Strings with_aliases(const Strings& argv, const std::vector<PathAlias>& aliases);

}  // namespace cuship::compiler
