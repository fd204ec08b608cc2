#pragma once

// Command lines as the system that a variant is built on spells them, wherever it is planned.

#include "base/quoting.hpp"
#include "cuda/platform.hpp"

namespace cuship::plan {

inline std::string line_for(Os os, const Strings& argv) {
  return os == Os::windows ? windows_line(argv) : shell_line(argv);
}

inline Strings words_for(Os os, std::string_view line) {
  return os == Os::windows ? windows_words(line) : shell_words(line);
}

}  // namespace cuship::plan
