#pragma once

// Finding the PyTorch that a Python has, and installing one for it.

#include "host/python.hpp"

namespace cuship::host {

/// The torch that `python` imports, with `site` before its own folders if that is given.
std::optional<Torch> inspect_torch(const Python& python, const fs::path& site = {});

/// A Python with a torch.
struct TorchRequest {
  enum class Origin {
    any,    ///< The Python's own torch if that fits, and else as `index`.
    index,  ///< pip installs it in a folder of the cache.
    conda,  ///< conda-forge has it, in one environment with the Python.
  };

  std::string python;  ///< This and the packages are as find_python() takes them.
  Strings packages;
  cuda::TorchVersion torch;
  std::optional<Version> toolkit;  ///< Unset: the build for the CPU will do.
  Origin origin = Origin::any;
  /// A URL, in which ${CUSHIP_TORCH_BUILD} stands for a build such as cu130. Empty: PyTorch's own.
  std::string index;
};

/// The Python is as find_python() gives it, and has no `torch` if none here fits.
Python find_python_with_torch(const TorchRequest& request, const fs::path& source, const Environment& env);

/// Installs whichever of the two is missing, as far as it can be installed. `env` is added for pip.
void install_python_with_torch(const TorchRequest& request, const fs::path& source, const Environment& env,
                               const InstallLog& log);

}  // namespace cuship::host
