#pragma once

// cuship in the place of cudafe++, cicc, ptxas, fatbinary or the host compiler. Each step is kept under the
// text that it is given, so an nvcc whose preprocessor makes the same texts as before runs nothing else.

#include "base/process.hpp"
#include "launcher/inside_nvcc.hpp"

namespace cuship::launcher {

/// Does what nvcc asked of the tool `name`, from the store where it can. The caller passes the two streams
/// on. The host compiler's arguments start with its path.
ProcessResult stand_in_for(const std::string& name, const Strings& arguments, const DeviceJob& job);

}  // namespace cuship::launcher
