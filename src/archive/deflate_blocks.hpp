#pragma once

#include <cstddef>
#include <string_view>

namespace cuship::archive {

/// Bits count from the least significant of the first byte.
struct LastBlock {
  std::size_t first_bit = 0;  ///< Its BFINAL bit.
  std::size_t end_bit = 0;    ///< Just past its last.
};

/// Where the last block of a whole, well-formed deflate stream lies.
LastBlock find_last_block(std::string_view stream);

}  // namespace cuship::archive
