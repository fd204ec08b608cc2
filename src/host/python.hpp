#pragma once

// The interpreters that wheels are built with, and auditwheel.

#include "cuda/arch.hpp"
#include "cuda/torch_version.hpp"
#include "host/conda.hpp"
#include "host/programs.hpp"

namespace cuship::host {

/// An installed PyTorch.
struct Torch {
  cuda::TorchVersion version;
  std::optional<Version> cuda;  ///< The toolkit that built it. Unset in a build for the CPU.
  fs::path site;                ///< The folder that holds its package.
  bool is_added = false;        ///< That folder is cuship's, and the Python sees it only through PYTHONPATH.
  Strings known_archs;          ///< What it takes in TORCH_CUDA_ARCH_LIST, such as "9.0a". Empty: not known.
  std::vector<cuda::Target> images;  ///< What its own kernels are compiled for. Empty: not known.

  bool operator==(const Torch&) const = default;
};

struct Python {
  std::string request;  ///< As an item of the variant's `python` has it.
  fs::path path;        ///< Empty: there is none that fits.
  Version version;
  bool free_threaded = false;
  std::string fault;           ///< Why the nearest that was found will not do, if one was.
  std::string torch_request;   ///< The item of the variant's `torch` that it is to have, if there is one.
  std::optional<Torch> torch;  ///< With a request, it is set only if it fits that.

  bool found() const { return !path.empty(); }
  /// "3.13t". For one that was not found, the request.
  std::string name() const;
  /// "Python 3.13t and torch 2.9", for messages.
  std::string title() const;
  /// Its ABI tag: "cp313t".
  std::string abi() const;

  bool operator==(const Python&) const = default;
};

/// Whether `request` is a version, which conda-forge can supply, rather than "host" or a path.
bool is_python_version(const std::string& request);

/// The first CPython that fits `request` and has pip and its headers: on the PATH of `env`, in the cache, or
/// where manylinux images, GitHub's runners and pyenv keep theirs. With `packages`, only the one that
/// install_python() made with them fits a version. A relative path starts in `source`.
Python find_python(const std::string& request, const Strings& packages, const fs::path& source,
                   const Environment& env);
/// Returns the folder of its environment.
fs::path install_python(const std::string& version, const Strings& packages, const InstallLog& log);

/// One that is new enough and has patchelf, on PATH or in the cache.
std::optional<Program> find_auditwheel(const Environment& env);
void install_auditwheel(const InstallLog& log);

}  // namespace cuship::host
