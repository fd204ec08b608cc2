#pragma once

// A build can run nvcc by its full path, past the launcher. cuship then never sees the command, and cannot
// search that file for gates. But every nvcc reads NVCC_PREPEND_FLAGS, so a --time flag there, which the
// launcher takes out again, makes just those runs log what they compile.

#include <string>

#include "base/files.hpp"
#include "base/text.hpp"

namespace cuship::release {

class StrayCompiles {
 public:
  /// Goes at the start of NVCC_PREPEND_FLAGS. Empty where nvcc could not take the log's path.
  std::string flag() const;

  /// The CUDA files that were compiled with the flag, as their commands named them.
  Strings sources() const;

 private:
  fs::path log() const { return folder_.path() / "nvcc.csv"; }

  TempFolder folder_;
};

}  // namespace cuship::release
