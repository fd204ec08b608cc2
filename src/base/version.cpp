#include "base/version.hpp"

#include "base/text.hpp"

namespace cuship {

std::optional<Version> Version::parse(std::string_view text) {
  Version version;
  for (const std::string& part : split_exactly(text, '.')) {
    const auto number = parse_integer(part);
    if (!number || *number < 0 || *number > 999'999'999) return std::nullopt;
    version.parts.push_back(static_cast<int>(*number));
  }
  return version;
}

std::optional<Version> Version::find_in(std::string_view text) {
  constexpr std::string_view digits = "0123456789";
  for (auto start = text.find_first_of(digits); start != std::string_view::npos;) {
    const auto end = text.find_first_not_of("0123456789.", start);
    std::string_view candidate = text.substr(start, end - start);
    while (candidate.ends_with('.')) candidate.remove_suffix(1);
    if (auto version = parse(candidate); version && version->parts.size() > 1) return version;
    start = text.find_first_of(digits, end);
  }
  return std::nullopt;
}

bool Version::matches(const Version& request) const {
  for (std::size_t i = 0; i < request.parts.size(); ++i) {
    if (part(i) != request.parts[i]) return false;
  }
  return true;
}

std::strong_ordering Version::operator<=>(const Version& other) const {
  for (std::size_t i = 0; i < std::max(parts.size(), other.parts.size()); ++i) {
    if (part(i) != other.part(i)) return part(i) <=> other.part(i);
  }
  return std::strong_ordering::equal;
}

std::string to_string(const Version& version) {
  std::string text;
  for (const int part : version.parts) text += (text.empty() ? "" : ".") + std::to_string(part);
  return text;
}

std::string_view program_version() { return CUSHIP_VERSION; }

}  // namespace cuship
