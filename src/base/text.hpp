#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cuship {

using Strings = std::vector<std::string>;

/// ASCII only, whatever the locale.
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter_or_digit(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

std::string_view trim(std::string_view text);
/// ASCII letters only.
std::string lower(std::string_view text);
bool contains(std::string_view text, std::string_view part);
std::string replace_all(std::string text, std::string_view from, std::string_view to);

/// Splits at any of `separators`, trims the pieces and drops the empty ones.
Strings split(std::string_view text, std::string_view separators);
/// The text between separators as it stands, empty pieces included.
Strings split_exactly(std::string_view text, char separator);
std::string join(const Strings& parts, std::string_view separator);

template <typename Range, typename Value>
bool has(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

/// Whether `member` of any item is `value`.
template <typename Range, typename Value, typename Member>
bool has(const Range& range, const Value& value, Member member) {
  return std::ranges::find(range, value, member) != std::end(range);
}

inline bool has_any(const Strings& words, const Strings& wanted) {
  return std::ranges::find_first_of(words, wanted) != words.end();
}

/// The whole of `text` as a decimal integer.
std::optional<std::int64_t> parse_integer(std::string_view text);
/// "512M", "1.5 GB", "2GiB" or plain bytes. K, M and G are powers of 1000; Ki, Mi and Gi of 1024.
std::optional<std::uint64_t> parse_size(std::string_view text);
/// The seconds in "90s", "45 min", "1.5h" or "5h30m". A number alone counts seconds.
std::optional<double> parse_duration(std::string_view text);
/// "437.4 MB"
std::string format_size(std::uint64_t bytes);
/// "0.42 s", "12.3 s", "2 min 05 s"
std::string format_seconds(double seconds);
/// "1 file", "2 files"
std::string count_of(std::size_t count, std::string_view noun);

/// "a, b and 3 more"
std::string first_few(const Strings& items, std::size_t most);

/// The candidate that `word` most likely misspells, if any is near enough.
std::optional<std::string> closest(std::string_view word, const Strings& candidates);

/// `*` and `?` match within one path component, `**` across them.
bool glob_match(std::string_view pattern, std::string_view path);

/// Replaces control characters other than newline and tab, so that foreign text cannot drive a terminal, and
/// bytes that are not UTF-8.
std::string printable(std::string_view text);

}  // namespace cuship
