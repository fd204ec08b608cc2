#pragma once

// What ccache must know of a compiler, beyond its command line, to tell it from another.

#include <string>

#include "base/files.hpp"
#include "base/text.hpp"
#include "release/compile_line.hpp"

namespace cuship::release {

struct CompilerIdentity {
  /// Of the contents of every program that takes part, and of the variables that steer them.
  std::string digest;
  Strings system_folders;  ///< Where it finds headers unasked.
  std::string doubt;       ///< Why its list of headers cannot be trusted. Empty if it can.
};

/// For nvcc, this includes the host compiler that `line` leads to. Each compiler is examined once per build;
/// the answer is kept in `memo_folder`.
CompilerIdentity identify_compiler(const CompileLine& line, const fs::path& memo_folder);

/// The system folders of every compiler that has been examined in `memo_folder`.
Strings known_system_folders(const fs::path& memo_folder);

}  // namespace cuship::release
