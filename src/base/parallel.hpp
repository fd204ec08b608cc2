#pragma once

#include <cstddef>
#include <functional>

namespace cuship {

/// Calls `work` for each index below `count` on up to `threads` threads. The first exception stops the
/// rest and is rethrown.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& work);

}  // namespace cuship
