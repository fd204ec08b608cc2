#pragma once

// Structs as bytes, for the compiler cache and for what the launchers tell their build. A struct takes part
// by listing its members:
//
//   static auto fields(auto& self) { return std::tie(self.name, self.size); }
//
// A number is 8 bytes, with the low one first. Text and collections start with their length, and an optional
// value with 0 or 1. Nothing names a member, so a reader must expect the very struct that was written.

#include <bit>
#include <optional>
#include <string>
#include <tuple>

#include "base/byte_reader.hpp"
#include "base/files.hpp"

namespace cuship {

template <typename T>
concept IsNumber = std::is_integral_v<T> || std::is_enum_v<T>;
template <typename T>
concept IsOptional = std::is_same_v<T, std::optional<typename T::value_type>>;
template <typename T>
concept IsPair = requires {
  typename T::second_type;
};
template <typename T>
concept HasFields = requires(T value) {
  T::fields(value);
};

template <typename T>
void append_fields(std::string& bytes, const T& value) {
  if constexpr (IsNumber<T>) {
    char digits[8];
    for (int i = 0; i < 8; ++i) digits[i] = static_cast<char>(static_cast<std::uint64_t>(value) >> (8 * i));
    bytes.append(digits, sizeof digits);
  } else if constexpr (std::is_same_v<T, double>) {
    append_fields(bytes, std::bit_cast<std::uint64_t>(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    append_fields(bytes, value.size());
    bytes += value;
  } else if constexpr (std::is_same_v<T, fs::path>) {
    append_fields(bytes, to_text(value));
  } else if constexpr (HasFields<T>) {
    std::apply([&](const auto&... member) { (append_fields(bytes, member), ...); }, T::fields(value));
  } else if constexpr (IsOptional<T>) {
    append_fields(bytes, value.has_value());
    if (value) append_fields(bytes, *value);
  } else if constexpr (IsPair<T>) {
    append_fields(bytes, value.first);
    append_fields(bytes, value.second);
  } else {
    append_fields(bytes, value.size());
    for (const auto& item : value) append_fields(bytes, item);
  }
}

template <typename T>
std::string to_bytes(const T& value) {
  std::string bytes;
  append_fields(bytes, value);
  return bytes;
}

class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : bytes_(bytes, "a stored value") {}

  template <typename T>
  T next() {
    T value{};
    read(value);
    return value;
  }

 private:
  template <typename T>
  void read(T& value) {
    if constexpr (IsNumber<T>) {
      value = static_cast<T>(bytes_.u64(at_));
      at_ += 8;
    } else if constexpr (std::is_same_v<T, double>) {
      value = std::bit_cast<double>(next<std::uint64_t>());
    } else if constexpr (std::is_same_v<T, std::string>) {
      const auto size = next<std::uint64_t>();
      value = bytes_.slice(at_, size, "a stored text").bytes();
      at_ += size;
    } else if constexpr (std::is_same_v<T, fs::path>) {
      value = to_path(next<std::string>());
    } else if constexpr (HasFields<T>) {
      std::apply([&](auto&... member) { (this->read(member), ...); }, T::fields(value));
    } else if constexpr (IsOptional<T>) {
      if (next<bool>()) value = next<typename T::value_type>();
    } else if constexpr (IsPair<T>) {
      read(value.first);
      read(value.second);
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (auto count = next<std::uint64_t>(); count > 0; --count)
        value.insert(value.end(), next<std::pair<typename T::key_type, typename T::mapped_type>>());
    } else {
      for (auto count = next<std::uint64_t>(); count > 0; --count)
        value.insert(value.end(), next<typename T::value_type>());
    }
  }

  ByteReader bytes_;
  std::uint64_t at_ = 0;
};

/// Throws an input error if the bytes end too soon.
template <typename T>
T from_bytes(std::string_view bytes) {
  return FieldReader(bytes).next<T>();
}

}  // namespace cuship
