#pragma once

// One deflate stream from chunks that are compressed apart, so that threads can share one large file.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "archive/format.hpp"

namespace cuship::archive {

/// Streams are cut at multiples of this, whatever the thread count.
inline constexpr std::size_t chunk_size = std::size_t{4} << 20;

/// What one thread needs to compress chunks. It takes its memory on first use.
class Deflater {
 public:
  explicit Deflater(Effort effort);
  ~Deflater();
  Deflater(const Deflater&) = delete;
  Deflater& operator=(const Deflater&) = delete;

  /// Room to read a chunk into, valid until the next call.
  std::span<char> input(std::size_t size);

  /// Appends `chunk` to `out` as deflate blocks that end on a byte boundary. With `last` they end the stream;
  /// otherwise the next chunk's blocks can follow.
  void compress(std::string_view chunk, bool last, std::string& out);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The CRC-32 of zip and gzip, with the length that it covers.
struct Crc {
  std::uint32_t value = 0;
  std::uint64_t size = 0;

  static Crc of(std::string_view bytes);
  void extend(const Crc& next);
};

/// Appends the low `bytes` bytes of `value`, least significant first.
void put_little_endian(std::string& out, std::uint64_t value, int bytes);

}  // namespace cuship::archive
