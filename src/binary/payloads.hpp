#pragma once

// Looks inside a container's images for what their headers leave out, and unpacks no more than that takes.

#include <cstdint>
#include <span>

#include "binary/fatbin.hpp"

namespace cuship::binary {

struct Effort {
  /// An image that unpacks to more is not searched for kernels, and counts as having some.
  std::uint64_t largest_image = 0;
  /// Whether to unpack the start of each cubin for its source architecture.
  bool sources = false;
  bool count_kernels = false;  ///< In every image, where otherwise the first kernel ends the search.
  std::span<const std::size_t> interposable;  ///< As in HostFile.
};

/// Sets the module's has_kernels and exported_kernels, its cubins' source_arch and toolkit, and any counts
/// that `effort` asks for. Names the module if it has no name. Throws an input error if an image is corrupt.
void inspect_payloads(Container& container, const Effort& effort);

}  // namespace cuship::binary
