#pragma once

// Half of a CUDA 13 library is compressed already. Storing those parts costs almost no size and no time.

#include <string_view>
#include <vector>

namespace cuship::archive {

struct Run {
  std::string_view bytes;
  bool dense = false;  ///< Deflate would gain next to nothing.
};

/// Cuts `bytes`, of less than 4 GiB, into runs that are dense and not by turns.
std::vector<Run> find_dense_runs(std::string_view bytes);

}  // namespace cuship::archive
