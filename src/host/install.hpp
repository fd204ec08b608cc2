#pragma once

#include "host/conda.hpp"
#include "host/libraries.hpp"
#include "host/toolkit.hpp"

namespace cuship::host {

/// Installs nvcc `version` and `libraries` (cublas, cufft, ...) from conda-forge into the cache. Does
/// nothing if the cache has them all. Before CUDA 13, `for_tegra` asks for the Arm build that is not the
/// servers'.
Toolkit install_toolkit(const Version& version, const Strings& libraries, const InstallLog& log,
                        bool for_tegra = false);

}  // namespace cuship::host
