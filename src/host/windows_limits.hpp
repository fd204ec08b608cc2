#pragma once

// The arithmetic of sizing on Windows, apart from the calls that gather its inputs.

#include <cstdint>

#include "host/machine.hpp"

namespace cuship::host {

/// For each limit, 0 means none.
struct WindowsLimits {
  int processors = 1;  ///< In all processor groups.
  int affinity = 0;    ///< The processors that this process is confined to.
  int cpu_rate = 0;    ///< The job object's cap, in ten-thousandths of the whole machine.
  std::uint64_t total_memory = 0;
  std::uint64_t available_memory = 0;
  std::uint64_t available_commit = 0;  ///< Allocations fail beyond this, however much memory is free.
  std::uint64_t job_memory = 0;
};

Resources windows_resources(const WindowsLimits& limits);

}  // namespace cuship::host
