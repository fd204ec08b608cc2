#pragma once

#include <cstdint>
#include <string_view>

namespace cuship {

/// Bounds-checked reads from bytes that someone else wrote. A read past the end throws an input error that
/// names `what`. It owns neither the bytes nor the name.
class ByteReader {
 public:
  enum class Order { little, big };

  ByteReader() = default;
  ByteReader(std::string_view bytes, std::string_view what, Order order = Order::little)
      : bytes_(bytes), what_(what), order_(order) {}

  std::string_view bytes() const { return bytes_; }
  std::uint64_t size() const { return bytes_.size(); }
  bool holds(std::uint64_t offset, std::uint64_t length) const {
    return offset <= size() && length <= size() - offset;
  }

  std::uint8_t u8(std::uint64_t offset) const { return static_cast<std::uint8_t>(number(offset, 1)); }
  std::uint16_t u16(std::uint64_t offset) const { return static_cast<std::uint16_t>(number(offset, 2)); }
  std::uint32_t u32(std::uint64_t offset) const { return static_cast<std::uint32_t>(number(offset, 4)); }
  std::uint64_t u64(std::uint64_t offset) const { return number(offset, 8); }
  /// An unsigned number of 1 to 8 bytes.
  std::uint64_t number(std::uint64_t offset, unsigned width) const {
    if (!holds(offset, width)) fail(what_, offset, width);
    std::uint64_t value = 0;
    for (unsigned index = 0; index < width; ++index) {
      const unsigned place = order_ == Order::little ? index : width - 1 - index;
      value |= std::uint64_t{static_cast<unsigned char>(bytes_[offset + index])} << (8 * place);
    }
    return value;
  }

  /// A part of these bytes, with a name of its own.
  ByteReader slice(std::uint64_t offset, std::uint64_t length, std::string_view what) const;
  /// From `offset` to the end.
  ByteReader rest(std::uint64_t offset, std::string_view what) const;
  /// `count` records of `record_size` bytes.
  ByteReader table(std::uint64_t offset, std::uint64_t count, std::uint64_t record_size,
                   std::string_view what) const;

  /// Text that ends in a zero byte. Throws if there is none within `longest` bytes.
  std::string_view c_string(std::uint64_t offset, std::uint64_t longest = 4096) const;
  /// A field of `length` bytes, as far as its first zero or the end of the bytes.
  std::string_view padded_string(std::uint64_t offset, std::uint64_t length) const;

 private:
  [[noreturn]] void fail(std::string_view what, std::uint64_t offset, std::uint64_t length) const;

  std::string_view bytes_;
  std::string_view what_;
  Order order_ = Order::little;
};

}  // namespace cuship
