#pragma once

#include "base/log.hpp"

namespace cuship::cli {

/// Shows a build as it goes. A terminal gets live lines, which go when the last copy of the observer does. A
/// log gets a line for each phase and each compile.
Observer console_observer(const std::string& variant, bool verbose);

}  // namespace cuship::cli
