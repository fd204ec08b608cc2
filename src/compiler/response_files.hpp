#pragma once

// Response files: GCC's, Clang's and MSVC's `@file`, and nvcc's `--options-file file`. cuship reads them to
// learn what a command does. The compiler still gets the file itself, and splits it by its own rules.

#include "base/files.hpp"
#include "base/text.hpp"

namespace cuship::compiler {

struct ResponseFile {
  Strings naming;  ///< The words of the command that name it.
  Strings words;   ///< What stands in their place, with any further files read in.
  /// False if it has a backslash between quotes, which versions of GCC read in different ways.
  bool is_certain = true;
};

struct ExpandedCommand {
  Strings argv;
  std::vector<ResponseFile> files;
};

/// Replaces each response file with its words. A file that is missing, or is a pipe, stays as it is.
ExpandedCommand expand_response_files(const Strings& argv, const fs::path& folder);

/// Undoes that for each of `files` whose words `argv` still has, all together and unchanged.
Strings with_response_files(Strings argv, const std::vector<ResponseFile>& files);

}  // namespace cuship::compiler
