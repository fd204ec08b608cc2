#include "base/utf8.hpp"

#include <algorithm>

namespace cuship {
namespace {

/// Whether `byte` is a later one of its character.
bool continues(char byte) { return (byte & 0xc0) == 0x80; }

}  // namespace

std::optional<std::u32string> code_points(std::string_view text) {
  constexpr char32_t least[] = {0, 0x80, 0x800, 0x10000};
  std::u32string points;
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    if (continues(text[at - 1]) || lead > 0xf4) return std::nullopt;
    const int more = int{lead >= 0xc0} + int{lead >= 0xe0} + int{lead >= 0xf0};
    char32_t point = more == 0 ? lead : lead & (0x3f >> more);
    for (int i = 0; i < more; ++i, ++at) {
      if (at == text.size() || !continues(text[at])) return std::nullopt;
      point = point << 6 | (text[at] & 0x3f);
    }
    if (point < least[more] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) return std::nullopt;
    points += point;
  }
  return points;
}

std::size_t character_count(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::count_if(text.begin(), text.end(), continues));
}

std::string_view whole_characters(std::string_view text, std::size_t bytes) {
  while (bytes > 0 && bytes < text.size() && continues(text[bytes])) --bytes;
  return text.substr(0, bytes);
}

}  // namespace cuship
