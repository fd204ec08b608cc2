#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace cuship::plan {

/// One entry of compile_commands.json.
struct CompileCommand {
  fs::path folder;
  fs::path file;       ///< Absolute.
  std::string output;  ///< The object, relative to the build folder: its name as a Ninja target.
  Strings argv;        ///< With option files read in.

  /// Whether nvcc compiles device code here.
  bool is_cuda() const;
};

std::vector<CompileCommand> read_compile_commands(const fs::path& file);

/// Whether `program` names nvcc.
bool is_nvcc(const std::string& program);

/// Replaces each `@file` and nvcc's `--options-file file` with the file's words. A missing file stays as it
/// is.
Strings expand_option_files(const Strings& argv, const fs::path& folder);

/// The variables whose words nvcc adds to its command line.
inline constexpr const char* nvcc_variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};

/// `argv` as nvcc sees it: with NVCC_PREPEND_FLAGS after the program's name, and NVCC_APPEND_FLAGS at the
/// end.
Strings with_nvcc_variables(Strings argv, const Environment& environment);

/// The last value of an option in `argv`, given as `NAME VALUE` or `NAME=VALUE` under any of `names`.
std::optional<std::string> option_value(const Strings& argv, const Strings& names);

}  // namespace cuship::plan
