#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cuship {

/// Nothing unless `text` is well-formed UTF-8.
std::optional<std::u32string> code_points(std::string_view text);

std::size_t character_count(std::string_view text);

/// As much of the start of `text` as fits in `bytes` without a character being cut.
std::string_view whole_characters(std::string_view text, std::size_t bytes);

}  // namespace cuship
