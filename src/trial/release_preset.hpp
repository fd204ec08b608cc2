#pragma once

#include "base/files.hpp"
#include "base/text.hpp"

namespace cuship::trial {

struct Presets {
  Strings names;  ///< The project's configure presets that this machine can use.
  std::string
      release;  ///< The one whose name says that it is for releases, or for CUDA. Empty if there is none.
};

/// Asks CMake, which runs nothing of the project's for this. The user's own presets are left out.
Presets find_presets(const fs::path& source);

}  // namespace cuship::trial
