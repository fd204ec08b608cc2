#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/finding.hpp"
#include "config/matrix.hpp"

namespace cuship::plan {

struct Reason {
  std::string topic;
  std::string text;
  std::string decision;  ///< The value that was chosen, where the text does not give it.
};

/// What a variant asks of CUDA. It follows from the matrix and the toolkit's version alone.
struct Pins {
  std::optional<Version> cuda;  ///< Major and minor. Unset without CUDA, or for `cuda: host` with none found.
  cuda::ArchList archs;
  Strings gpus;                              ///< Promised capabilities ("8.6").
  std::optional<std::string> compress_mode;  ///< What -compress-mode is given, if it is.
  std::vector<Reason> reasons;
  Findings findings;
};

/// `toolkit` is the version found for the variant, if any, and `toolkit_targets` what that nvcc says it has.
Pins pin_variant(const config::Variant& variant, const std::optional<Version>& toolkit = {},
                 const std::vector<cuda::Arch>& toolkit_targets = {});

/// The variant's own nvcc flags: CUDAFLAGS in `env`, CMAKE_CUDA_FLAGS in `cmake`, then `cuda-flags`.
Strings user_cuda_flags(const config::Variant& variant);

/// Whether the variant is for Jetson and its like alone.
bool promises_only_tegra(const config::Variant& variant);

/// Whether the variant gives CMake a Clang in place of nvcc.
bool compiles_with_clang(const config::Variant& variant);

}  // namespace cuship::plan
