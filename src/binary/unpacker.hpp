#pragma once

// Decompresses the payloads of a fatbin's entries.

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "binary/module.hpp"

struct ZSTD_DCtx_s;

namespace cuship::binary {

/// An unknown flag may stand for a codec, so such an image is reported as it is and not opened.
inline bool can_open(const Image& image) {
  return (image.type == ImageType::cubin || image.type == ImageType::ptx) && image.unknown_flags == 0;
}

/// Real images shrink some 10 to 30 times. The bound keeps the work in proportion to the file's size.
inline std::uint64_t plausible_size(std::string_view payload) {
  return 65536 + 500 * std::uint64_t{payload.size()};
}

/// `cause`, which came from reading `image`, with that image's place.
Error corrupt_image(const Module& module, const Image& image, const Error& cause);

class Unpacker {
 public:
  /// The first `length` bytes of the image, which must not exceed its size. They are valid until the next
  /// call. Throws an input error if the payload is corrupt.
  std::string_view start_of(const Image& image, std::string_view payload, std::uint64_t length);

 private:
  std::uint64_t unpack_lz4(std::string_view payload, std::uint64_t length);
  std::uint64_t unpack_zstd(std::string_view payload, std::uint64_t length, bool whole);

  std::string buffer_;
  std::shared_ptr<ZSTD_DCtx_s> context_;
};

}  // namespace cuship::binary
