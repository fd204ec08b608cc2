#include "binary/unpacker.hpp"

#include <fmt/format.h>
#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <climits>

namespace cuship::binary {

Error corrupt_image(const Module& module, const Image& image, const Error& cause) {
  return {Failure::input, fmt::format("the {} image of the fatbin at offset {} is corrupt: {}",
                                      image_name(image), module.offset, cause.what())};
}

std::string_view Unpacker::start_of(const Image& image, std::string_view payload, std::uint64_t length) {
  if (image.codec == Codec::none) return payload.substr(0, length);
  if (buffer_.size() < length) {
    std::string().swap(buffer_);  // Growing it in place would double it, and copy what is no longer needed.
    buffer_.resize(length);
  }
  const bool whole = length == image.unpacked_bytes;
  const std::uint64_t got =
      image.codec == Codec::lz4 ? unpack_lz4(payload, length) : unpack_zstd(payload, length, whole);
  if (got != length) {
    throw Error(Failure::input, fmt::format("its {} data does not unpack", to_string(image.codec)));
  }
  return {buffer_.data(), length};
}

std::uint64_t Unpacker::unpack_lz4(std::string_view payload, std::uint64_t length) {
  const int size = static_cast<int>(std::min<std::size_t>(payload.size(), INT_MAX));
  const int wanted = static_cast<int>(length);
  return std::max(0, LZ4_decompress_safe_partial(payload.data(), buffer_.data(), size, wanted, wanted));
}

std::uint64_t Unpacker::unpack_zstd(std::string_view payload, std::uint64_t length, bool whole) {
  if (!context_) context_.reset(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (whole)
    return ZSTD_decompressDCtx(context_.get(), buffer_.data(), length, payload.data(), payload.size());
  ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only);
  ZSTD_inBuffer input{payload.data(), payload.size(), 0};
  ZSTD_outBuffer output{buffer_.data(), length, 0};
  return ZSTD_isError(ZSTD_decompressStream(context_.get(), &output, &input)) ? 0 : output.pos;
}

}  // namespace cuship::binary
