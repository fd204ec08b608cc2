#include "audit/gates/line_change.hpp"

#include <optional>

#include "base/text.hpp"

namespace cuship::audit {
namespace {

using Tokens = std::vector<std::string_view>;

std::size_t token_length(std::string_view text) {
  const auto run_of = [&](auto belongs) {
    return static_cast<std::size_t>(std::ranges::find_if_not(text, belongs) - text.begin());
  };
  if (const auto word = run_of([](char c) { return is_letter_or_digit(c) || c == '_'; })) return word;
  if (const auto sign = run_of([](char c) { return contains("<>=!&|+-", {&c, 1}); })) return sign;
  if (text.front() != '"' && text.front() != '\'') return 1;
  std::size_t end = 1;
  while (end < text.size() && text[end] != text.front()) end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

Tokens tokens_of(std::string_view text) {
  Tokens tokens;
  for (text = trim(text); !text.empty(); text = trim(text.substr(tokens.back().size())))
    tokens.push_back(text.substr(0, token_length(text)));
  return tokens;
}

/// `tokens` with `(750) >= (800)` as `750 >= 800`. The parentheses of a call stay.
Tokens without_parenthesised_numbers(const Tokens& tokens) {
  Tokens kept;
  for (const std::string_view token : tokens) {
    const std::size_t count = kept.size();
    if (token == ")" && count >= 3 && parse_integer(kept[count - 1]) && kept[count - 2] == "(" &&
        has(Tokens{"(", "&&", "||", "=", "return", "<", "<=", ">=", "==", "!="}, kept[count - 3])) {
      kept.erase(kept.end() - 2);
    } else {
      kept.push_back(token);
    }
  }
  return kept;
}

/// The result of the comparison of two numbers whose sign is at `at`, if nothing around it binds more
/// tightly.
std::optional<bool> comparison_result(const Tokens& tokens, std::size_t at) {
  if (at < 2 || at + 2 >= tokens.size() || !has(Tokens{"(", "&&", "||", "=", "return"}, tokens[at - 2]) ||
      !has(Tokens{")", "&&", "||", "?", ";"}, tokens[at + 2]))
    return std::nullopt;
  const auto left = parse_integer(tokens[at - 1]);
  const auto right = parse_integer(tokens[at + 1]);
  const std::string_view sign = tokens[at];
  if (!left || !right || !has(Tokens{"<", "<=", ">", ">=", "==", "!="}, sign)) return std::nullopt;
  if (sign == "!=") return left != right;
  return left == right ? contains(sign, "=") : sign.starts_with(left < right ? '<' : '>');
}

}  // namespace

LineChange change_between(std::string_view one, int one_value, std::string_view other, int other_value) {
  const Tokens before = without_parenthesised_numbers(tokens_of(one));
  const Tokens after = without_parenthesised_numbers(tokens_of(other));
  if (before.size() != after.size()) return LineChange::code;
  LineChange change = LineChange::none;
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (before[i] == after[i]) continue;
    if (replace_all(std::string(before[i]), std::to_string(one_value), std::to_string(other_value)) !=
        after[i])
      return LineChange::code;
    const std::size_t sign = comparison_result(before, i + 1) || i == 0 ? i + 1 : i - 1;
    const std::optional<bool> result = comparison_result(before, sign);
    if (result != comparison_result(after, sign)) return LineChange::code;
    if (!result) change = LineChange::value;
  }
  return change;
}

std::string_view constant_defined_by(std::string_view line) {
  Tokens tokens = tokens_of(line);
  std::erase(tokens, "static");
  const bool is_plain = tokens.size() == 6 && tokens[0] == "constexpr" && tokens[3] == "=" &&
                        parse_integer(tokens[4]) && tokens[5] == ";";
  return is_plain ? tokens[2] : "";
}

}  // namespace cuship::audit
