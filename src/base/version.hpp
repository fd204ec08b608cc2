#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cuship {

/// A dotted version. Missing parts compare as 0, so 12.4 equals 12.4.0.
struct Version {
  std::vector<int> parts;

  /// The whole of `text`, such as "12.4" or "3.25.1".
  static std::optional<Version> parse(std::string_view text);
  /// The first dotted number in `text`, as in the output of `--version`.
  static std::optional<Version> find_in(std::string_view text);

  int part(std::size_t index) const { return index < parts.size() ? parts[index] : 0; }
  /// Major and minor alone.
  Version release() const { return {{part(0), part(1)}}; }
  /// 13.0.88 matches the requests 13, 13.0 and 13.0.88.
  bool matches(const Version& request) const;

  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }
};

std::string to_string(const Version& version);

/// cuship's own version.
std::string_view program_version();
/// The commit that it was built from, with "-dirty" after it if the source was edited, or else "unknown".
std::string_view program_commit();

}  // namespace cuship
