#include "archive/deflate_blocks.hpp"

#include <zlib.h>

#include <memory>

#include "base/error.hpp"

namespace cuship::archive {

LastBlock find_last_block(std::string_view stream) {
  z_stream state{};
  if (inflateInit2(&state, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> cleanup(&state, inflateEnd);
  state.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(stream.data()));
  state.avail_in = static_cast<uInt>(stream.size());
  static thread_local Bytef discarded[1 << 18];
  LastBlock block;
  while (true) {
    state.next_out = discarded;
    state.avail_out = sizeof discarded;
    if (inflate(&state, Z_BLOCK) != Z_OK) throw Error(Failure::system, "libdeflate wrote a malformed stream");
    if ((state.data_type & 128) == 0) continue;
    block.first_bit = block.end_bit;
    block.end_bit = state.total_in * 8 - (state.data_type & 63);
    if ((state.data_type & 64) != 0) return block;
  }
}

}  // namespace cuship::archive
