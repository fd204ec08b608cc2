#pragma once

// What `cuship init` learns about a project by reading its build files. It runs none of them.

#include <string>

#include "base/files.hpp"
#include "base/system.hpp"

namespace cuship::config {

enum class BuildSystem { cmake, make, autotools, pip };

struct Survey {
  BuildSystem system = BuildSystem::cmake;
  std::string name;           ///< Fit for a file name.
  Environment cuda_switch;    ///< The option that turns CUDA on, with that value. Empty: there is none.
  std::string native_option;  ///< One that is on by default and tunes for the building machine's CPU.
  std::string arch_variable;
  Strings libraries;        ///< Of the toolkit, such as cublas.
  bool links_cuda = false;  ///< It links a shared library of the toolkit, the runtime included.
  bool installs = false;
  Strings outputs;  ///< Patterns for what it builds, if it does not install.
};

/// Throws an input error if `folder` has no build files that cuship knows.
Survey survey_project(const fs::path& folder);

}  // namespace cuship::config
