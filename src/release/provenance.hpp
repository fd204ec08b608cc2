#pragma once

// What went into a build besides the matrix: the tools, the environment and the state of the checkout.

#include <map>
#include <string>

#include "plan/plan.hpp"

namespace cuship::release {

struct Tool {
  std::string version;
  std::string path;
};

/// cuship, its compressors, and every program that shapes the output. Starts a few short processes.
std::map<std::string, Tool> tools_of(const plan::Plan& plan);

/// The variables that steer compilers, linkers and CMake. No other is ever recorded.
const Strings& output_variables();

/// Those of output_variables() that the build inherited, with secrets withheld.
Environment recorded_environment(const plan::Plan& plan);

}  // namespace cuship::release
