#pragma once

#include <functional>
#include <string_view>

#include "host/libraries.hpp"
#include "host/toolkit.hpp"

namespace cuship::host {

/// Installs nvcc `version` and `libraries` (cublas, cufft, ...) from conda-forge into the cache, through
/// micromamba, mamba or conda. Does nothing if the cache has them all. Safe against other processes and
/// interruption: a toolkit is found whole or not at all. `log` gets lines of progress.
Toolkit install_toolkit(const Version& version, const Strings& libraries,
                        const std::function<void(std::string_view)>& log);

/// The micromamba, mamba or conda that install_toolkit() would use.
std::optional<fs::path> find_installer();

}  // namespace cuship::host
