#pragma once

// The stand-in for nvcc's last step, the host compiler. Like a whole compile, that step is stored with its
// lookups. `argv` is what the real compiler got, so it has the flags of any wrapper that nvcc ran instead.

#include "base/process.hpp"
#include "launcher/inside_nvcc.hpp"

namespace cuship::launcher {

ProcessResult stand_in_for_host_compiler(const Strings& argv, const DeviceJob& job, DeviceReport& report);

}  // namespace cuship::launcher
