#include "base/quoting.hpp"

#include <utility>

namespace cuship {

std::string shell_line(const Strings& argv) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
  Strings words;
  for (const std::string& word : argv) {
    const bool safe = !word.empty() && word.find_first_not_of(plain) == std::string::npos;
    words.push_back(safe ? word : "'" + replace_all(word, "'", "'\\''") + "'");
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

}  // namespace cuship
