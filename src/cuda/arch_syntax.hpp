#pragma once

// The spellings of an architecture list.

#include <optional>
#include <string_view>

#include "base/version.hpp"
#include "cuda/arch.hpp"

namespace cuship::cuda {

/// What `8.6` and `sm_86` stand for.
enum class ShortForms {
  cubin_only,  ///< 86-real, as in TORCH_CUDA_ARCH_LIST and nvcc's code=.
  as_cmake,    ///< 86, as in a matrix.
};

/// Reads CMake's spelling (86-real), PyTorch's (8.6+PTX), image names (sm_86, compute_86) and nvcc flags,
/// separated by `;`, `,` or spaces. `all` and `all-major` need `toolkit`. Throws an input error, with one
/// finding for each bad item; `native` is one.
ArchList parse_arch_list(std::string_view text, const std::optional<Version>& toolkit = {},
                         ShortForms short_forms = ShortForms::cubin_only);

/// What the -gencode, -arch and -code flags among nvcc's `arguments` ask for; empty if there are none.
/// Throws as parse_arch_list does.
ArchList archs_in_nvcc_arguments(const Strings& arguments, const std::optional<Version>& toolkit = {});

/// nvcc's `arguments` with `gencode_flags` in place of their own architectures. They stay as they are if
/// there are no such flags, or if they make one bare image or use link-time optimisation, which a list does
/// not suit.
Strings with_archs(const Strings& arguments, const Strings& gencode_flags);

}  // namespace cuship::cuda
