#pragma once

#include <string>
#include <vector>

#include "base/version.hpp"

namespace cuship::host {

struct Gpu {
  std::string name;        ///< "NVIDIA H100 80GB HBM3"
  std::string capability;  ///< "9.0"
};

struct GpuReport {
  std::vector<Gpu> gpus;  ///< Never empty.
  Version driver;         ///< 580.65.6
};

/// Asks nvidia-smi. Throws a system error that says why when there is no driver or no GPU.
GpuReport probe_gpus();

}  // namespace cuship::host
