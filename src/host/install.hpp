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

/// conda keeps CUDA under targets/, and NCCL and cuDNN apart from it. For a toolkit that cuship installed,
/// this adds the links with which all are found where NVIDIA's installer puts them: include, lib64, and
/// nvcc's own folders. It changes no file, and can be repeated.
void add_usual_links(const Toolkit& toolkit);

/// The micromamba, mamba or conda that install_toolkit() would use.
std::optional<fs::path> find_installer();

}  // namespace cuship::host
