#include "base/quoting.hpp"

#include <utility>

#include "base/system.hpp"

namespace cuship {

bool is_plain_word(std::string_view word) {
  const auto is_plain = [](char c) { return is_letter_or_digit(c) || contains("_-+=/.,:@%", {&c, 1}); };
  return !word.empty() && std::all_of(word.begin(), word.end(), is_plain);
}

std::string shell_line(const Strings& argv) {
  Strings words;
  for (const std::string& word : argv) {
    words.push_back(is_plain_word(word) ? word : "'" + replace_all(word, "'", "'\\''") + "'");
  }
  return join(words, " ");
}

Strings shell_words(std::string_view line) {
  Strings words;
  std::string word;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote == 0 && contains(" \t\r\n", {&c, 1})) {
      if (std::exchange(in_word, false)) words.push_back(std::exchange(word, {}));
      continue;
    }
    in_word = true;
    if (quote != 0 && c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '\'' || c == '"')) {
      quote = c;
    } else if (c == '\\' && i + 1 < line.size() &&
               (quote == 0 || (quote == '"' && contains("\"\\$`", line.substr(i + 1, 1))))) {
      word += line[++i];
    } else {
      word += c;
    }
  }
  if (in_word) words.push_back(word);
  return words;
}

std::string windows_line(const Strings& argv) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:\\";
  Strings words;
  for (const std::string& word : argv) {
    if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) {
      words.push_back(word);
      continue;
    }
    // Backslashes are special only before a quote, where each must be doubled.
    std::string quoted = "\"";
    std::size_t backslashes = 0;
    for (const char c : word) {
      if (c == '"') quoted.append(backslashes + 1, '\\');
      backslashes = c == '\\' ? backslashes + 1 : 0;
      quoted += c;
    }
    words.push_back(quoted.append(backslashes, '\\') + '"');
  }
  return join(words, " ");
}

Strings windows_words(std::string_view line) {
  Strings words;
  std::string word;
  bool in_word = false;
  bool quoted = false;
  std::size_t backslashes = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    const std::size_t before = std::exchange(backslashes, c == '\\' ? backslashes + 1 : 0);
    if (!quoted && contains(" \t\r\n", {&c, 1})) {
      if (std::exchange(in_word, false)) words.push_back(std::exchange(word, {}));
      continue;
    }
    in_word = true;
    if (c != '"') {
      word += c;
      continue;
    }
    word.resize(word.size() - (before + 1) / 2);
    if (before % 2 == 1) {
      word += c;
    } else if (quoted && line.substr(i + 1).starts_with('"')) {
      word += line[++i];
    } else {
      quoted = !quoted;
    }
  }
  if (in_word) words.push_back(word);
  return words;
}

std::string native_line(const Strings& argv) { return on_windows ? windows_line(argv) : shell_line(argv); }

Strings native_words(std::string_view line) { return on_windows ? windows_words(line) : shell_words(line); }

}  // namespace cuship
