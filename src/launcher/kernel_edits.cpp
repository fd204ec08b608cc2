#include "launcher/kernel_edits.hpp"

#include <span>
#include <unordered_map>
#include <unordered_set>

#include "base/text.hpp"
#include "launcher/preprocessed_text.hpp"

namespace cuship::launcher {
namespace {

using Tokens = std::span<const Token>;
using Names = std::unordered_set<std::string_view>;

bool is_name(std::string_view text) {
  return (is_letter_or_digit(text[0]) && !is_digit(text[0])) || text[0] == '_';
}

std::size_t hash_of(Tokens tokens, std::size_t hash = 0) {
  for (const Token& token : tokens) hash = hash * 1'000'003 + std::hash<std::string_view>()(token.text);
  return hash;
}

/// The index after the bracket that closes the one at `open`. Only brackets of that kind are counted.
std::size_t after_group(Tokens tokens, std::size_t open) {
  const char opening = tokens[open].text[0];
  const char closing = opening == '(' ? ')' : (opening == '{' ? '}' : '>');
  int depth = 0;
  for (std::size_t i = open; i < tokens.size(); ++i) {
    const char c = tokens[i].text[0];
    if (opening == '<' && c == '(') i = after_group(tokens, i) - 1;
    if (opening == '<' && (c == ';' || c == '{')) return i;  // It was an operator.
    depth += c == opening ? 1 : (c == closing ? -1 : 0);
    if (depth == 0) return i + 1;
  }
  return tokens.size();
}

/// A declaration outside any function or class, or one enumerator.
struct Declaration {
  Tokens tokens;
  std::size_t hash = 0;
  std::string_view name;
  bool is_function = false;
  bool is_template = false;
  bool is_kernel = false;
  bool is_for_device = false;
  bool is_constexpr = false;
};

class DeclarationReader {
 public:
  explicit DeclarationReader(Tokens tokens) : tokens_(tokens) {
    while (at_ < tokens_.size()) read_one();
  }

  std::vector<Declaration> declarations;

 private:
  /// An enumerator with no value of its own depends on the one before it.
  void add_enumerators(Tokens body) {
    std::size_t previous = 0;
    for (std::size_t start = 0, end = 0; start < body.size(); start = end + 1) {
      for (end = start; end < body.size() && body[end].text != ",";) ++end;
      const Tokens tokens = body.subspan(start, end - start);
      if (tokens.empty()) continue;
      previous = hash_of(tokens, tokens.size() == 1 ? previous : 0);
      declarations.push_back({tokens, previous, tokens.front().text});
    }
  }

  void add(Declaration declaration, std::size_t start) {
    const Tokens tokens = declaration.tokens = tokens_.subspan(start, at_ - start);
    declaration.hash = hash_of(tokens);
    for (std::size_t i = 1; i < tokens.size(); ++i) {
      if (tokens[i - 1].text != "(") continue;
      declaration.is_kernel |= tokens[i].text == "global" || tokens[i].text == "__global__";
      declaration.is_for_device |= tokens[i].text == "device" || tokens[i].text == "__device__" ||
                                   tokens[i].text == "constant" || tokens[i].text == "__constant__";
    }
    declarations.push_back(declaration);
  }

  void read_one() {
    constexpr std::string_view not_names[] = {"__attribute__", "__declspec", "alignas", "decltype", "final"};
    const std::size_t start = at_;
    Declaration declaration;
    bool is_named = false;  // The name is the last one before a parameter list, a value or a body.
    bool is_enum = false;
    bool is_typedef = false;
    bool opens_scope = false;
    while (at_ < tokens_.size()) {
      const std::string_view text = tokens_[at_].text;
      const std::size_t here = at_++;
      if (text == "}" || (text[0] == '#' && here == start) || (text == "{" && opens_scope)) return;
      if (text == ";") break;
      opens_scope =
          text[0] == '"' || text == "namespace" || (opens_scope && tokens_[here - 1].text[0] != '"');
      if (text == "(" || text == "{" || (text == "<" && !is_named)) at_ = after_group(tokens_, here);
      if (text == "{" && is_enum && !declaration.is_function) {
        add_enumerators(tokens_.subspan(here + 1, std::max(at_ - here, std::size_t{2}) - 2));
        return;
      }
      if (text == "{" && declaration.is_function) break;
      if (text == "(" && !is_named && here > start && !has(not_names, tokens_[here - 1].text))
        is_named = declaration.is_function = true;
      const bool is_colon = text == ":" && at_ < tokens_.size() && tokens_[at_].text != ":" && here > start &&
                            tokens_[here - 1].text != ":";
      if (text == "=" || (text == "[" && !declaration.name.empty()) ||
          (!is_typedef && (text == "{" || is_colon)))
        is_named = true;
      is_enum |= text == "enum";
      is_typedef |= text == "typedef";
      declaration.is_template |= text == "template";
      declaration.is_constexpr |= text == "constexpr" || text == "consteval";
      if (!is_named && is_name(text) && !has(not_names, text)) declaration.name = text;
    }
    add(declaration, start);
  }

  Tokens tokens_;
  std::size_t at_ = 0;
};

/// Kernels, and the source's own device code, which a library's kernels may call.
bool is_root(const Declaration& declaration) {
  return declaration.is_kernel || (declaration.is_for_device && declaration.tokens.front().in_source);
}

/// Every name that the roots mention, directly or through declarations that device code can use.
Names names_in_device_code(const std::vector<Declaration>& declarations) {
  std::unordered_multimap<std::string_view, const Declaration*> usable;
  std::vector<const Declaration*> open;
  for (const Declaration& declaration : declarations) {
    if (is_root(declaration)) open.push_back(&declaration);
    if (!declaration.is_function || declaration.is_for_device || declaration.is_constexpr)
      usable.emplace(declaration.name, &declaration);
  }
  Names names;
  while (!open.empty()) {
    const Tokens tokens = open.back()->tokens;
    open.pop_back();
    for (const Token& token : tokens) {
      if (!is_name(token.text) || !names.insert(token.text).second) continue;
      for (auto [named, end] = usable.equal_range(token.text); named != end; ++named)
        open.push_back(named->second);
    }
  }
  return names;
}

/// The templates whose use can instantiate a kernel. A template is declared before it is used.
void add_launchers(const std::vector<Declaration>& declarations, Names& launchers) {
  const auto is_launcher = [&](const Token& token) { return launchers.contains(token.text); };
  for (const Declaration& declaration : declarations) {
    if (declaration.is_template &&
        (declaration.is_kernel || std::ranges::any_of(declaration.tokens, is_launcher)))
      launchers.insert(declaration.name);
  }
}

/// Each launcher that `declarations` use, with its template arguments. One that is only being defined is no
/// use.
std::set<std::size_t> uses_of(const Names& launchers, const std::vector<const Declaration*>& declarations) {
  std::set<std::size_t> uses;
  for (const Declaration* declaration : declarations) {
    const Tokens tokens = declaration->tokens;
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
      if (!launchers.contains(tokens[i].text)) continue;
      const bool has_arguments =
          tokens[i + 1].text == "<" && (i + 2 == tokens.size() || tokens[i + 2].text != "<");
      if (has_arguments || tokens[i].text != declaration->name)
        uses.insert(hash_of(tokens.subspan(i, has_arguments ? after_group(tokens, i + 1) - i : 1)));
    }
  }
  return uses;
}

std::vector<const Declaration*> only_in(const std::vector<Declaration>& these,
                                        const std::vector<Declaration>& others) {
  std::unordered_set<std::size_t> hashes;
  for (const Declaration& other : others) hashes.insert(other.hash);
  std::vector<const Declaration*> found;
  for (const Declaration& declaration : these) {
    if (!hashes.contains(declaration.hash)) found.push_back(&declaration);
  }
  return found;
}

}  // namespace

bool edit_seems_to_change_kernels(std::string_view before, std::string_view after) {
  const std::vector<Token> old_tokens = tokens_of(before);
  const std::vector<Token> new_tokens = tokens_of(after);
  const std::vector<Declaration> old_ones = DeclarationReader(old_tokens).declarations;
  const std::vector<Declaration> new_ones = DeclarationReader(new_tokens).declarations;
  const std::vector<const Declaration*> removed = only_in(old_ones, new_ones);
  const std::vector<const Declaration*> added = only_in(new_ones, old_ones);

  const Names used = removed.empty() ? Names{} : names_in_device_code(old_ones);
  const auto was_used = [&](const Declaration* declaration) {
    const bool is_for_host =
        declaration->is_function && !declaration->is_for_device && !declaration->is_constexpr;
    return is_root(*declaration) || (!is_for_host && used.contains(declaration->name));
  };
  const auto is_new_kernel = [](const Declaration* declaration) {
    return declaration->is_kernel && !declaration->is_template;
  };
  if (std::ranges::any_of(removed, was_used) || std::ranges::any_of(added, is_new_kernel)) return true;
  Names launchers;
  add_launchers(old_ones, launchers);
  add_launchers(new_ones, launchers);
  return uses_of(launchers, removed) != uses_of(launchers, added);
}

}  // namespace cuship::launcher
