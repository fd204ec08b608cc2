#include "config/yaml_edit.hpp"

#include <fmt/format.h>

#include "base/quoting.hpp"

namespace cuship::config {
namespace {

bool have_same_values(const YamlNode& one, const YamlNode& other) {
  if (one.kind != other.kind || one.text != other.text || one.children.size() != other.children.size())
    return false;
  if (one.kind != YamlNode::Kind::map)
    return std::ranges::equal(one.children, other.children, have_same_values);
  return std::ranges::all_of(one.children, [&](const YamlNode& child) {
    const YamlNode* same = other.child(child.key);
    return same != nullptr && have_same_values(child, *same);
  });
}

std::string flow_entry(const YamlNode& child) {
  return yaml_flow(yaml_word(child.key)) + ": " + yaml_flow(child);
}

/// It works from the places that the parser gives, and so needs to know only where values end.
class YamlEditor {
 public:
  YamlEditor(const std::string& text, const Environment& comments) : text_(text), comments_(comments) {
    for (auto end = text.find('\n'); end != std::string::npos; end = text.find('\n', end + 1))
      line_starts_.push_back(end + 1);
  }

  std::string edit(const YamlNode& root, const YamlNode& wanted) {
    change(root, wanted, offset_of(root.location), false);
    std::ranges::stable_sort(patches_, {}, &Patch::begin);
    std::string result;
    std::size_t done = 0;
    for (const Patch& patch : patches_) {
      result += text_.substr(done, std::max(patch.begin, done) - done) + patch.text;
      done = std::max(done, patch.end);
    }
    return result + text_.substr(done);
  }

 private:
  struct Patch {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::string text;
  };

  char at(std::size_t offset) const { return offset < text_.size() ? text_[offset] : '\n'; }
  std::size_t line_end(std::size_t offset) const { return std::min(text_.find('\n', offset), text_.size()); }
  std::size_t offset_of(const Location& place) const {
    return line_starts_.at(static_cast<std::size_t>(place.line - 1)) +
           static_cast<std::size_t>(place.column - 1);
  }

  /// Skips spaces, line ends, comments and an anchor.
  std::size_t next_token(std::size_t offset) const {
    while (offset < text_.size() && has(std::string_view(" \t\n#&"), at(offset))) {
      if (at(offset) == '#') offset = line_end(offset);
      offset = at(offset) == '&' ? std::min(text_.find_first_of(" \n", offset), text_.size()) : offset + 1;
    }
    return std::min(offset, text_.size());
  }

  /// The end of the scalar, key or bracketed value that starts at `begin`.
  std::size_t value_end(std::size_t begin, bool in_flow) const {
    std::size_t end = begin + 1;
    const char first = at(begin);
    if (first == '"' || first == '\'') {
      while (end < text_.size() && (at(end) != first || (first == '\'' && at(end + 1) == first)))
        end += at(end) == (first == '"' ? '\\' : '\'') ? 2 : 1;
      return std::min(end + 1, text_.size());
    }
    if (first == '[' || first == '{') return std::min(next_token(last_item_end(begin)) + 1, text_.size());
    const auto ends_plain = [&] {
      return at(end) == '\n' || (at(end) == '#' && at(end - 1) == ' ') ||
             (at(end) == ':' && (at(end + 1) == ' ' || at(end + 1) == '\n')) ||
             (in_flow && has(std::string_view(",]}"), at(end)));
    };
    while (!ends_plain()) ++end;
    while (at(end - 1) == ' ') --end;
    return std::min(end, text_.size());
  }

  /// The end of whatever stands last before the bracket that closes the one at `open`.
  std::size_t last_item_end(std::size_t open) const {
    std::size_t end = open + 1;
    for (std::size_t next = next_token(end); next < text_.size() && at(next) != ']' && at(next) != '}';
         next = next_token(end))
      end = at(next) == ',' || at(next) == ':' ? next + 1 : value_end(next, true);
    return end;
  }

  /// The end of the last line of a block map or list, which has something at `offset` and starts in `column`.
  std::size_t block_end(std::size_t offset, std::size_t column, bool is_list) const {
    std::size_t end = line_end(offset);
    for (std::size_t line = end + 1; line < text_.size(); line = line_end(line) + 1) {
      const std::size_t first = std::min(text_.find_first_not_of(' ', line), text_.size());
      if (at(first) == '\n' || (at(first) == '#' && first - line <= column)) continue;
      if (first - line < column || (first - line == column && is_list && at(first) != '-')) break;
      end = line_end(line);
    }
    return end;
  }

  std::string comment_for(const std::string& subject) const {
    return comments_.contains(subject) ? "  # " + comments_.at(subject) : "";
  }

  std::string block_entry(const YamlNode& child, std::size_t column) const {
    const std::string margin(column, ' ');
    if (child.kind != YamlNode::Kind::map || !comment_for(child.key).empty()) {
      constexpr std::size_t comment_column = 36;
      const std::string comment = comment_for(child.key);
      return fmt::format("\n{:<{}}{}", margin + flow_entry(child), comment.empty() ? 1 : comment_column,
                         comment);
    }
    std::string text = "\n" + margin + yaml_flow(yaml_word(child.key)) + ":";
    for (const YamlNode& inner : child.children) text += block_entry(inner, column + 2);
    return text;
  }

  void insert(std::size_t offset, std::string text) { patches_.push_back({offset, offset, std::move(text)}); }

  void append(const YamlNode& node, const std::vector<YamlNode>& added, std::size_t begin, bool is_flow,
              bool in_flow) {
    const bool is_list = node.kind == YamlNode::Kind::list;
    if (is_flow) {
      const std::size_t end = last_item_end(begin);
      std::string separator = end == begin + 1 ? "" : (at(end - 1) == ',' ? " " : ", ");
      for (const YamlNode& child : added)
        insert(end, std::exchange(separator, ", ") + (is_list ? yaml_flow(child) : flow_entry(child)));
      for (const YamlNode& child : in_flow ? std::vector<YamlNode>{} : added) {
        const std::string& subject = is_list ? child.text : child.key;
        if (comments_.contains(subject))
          insert(line_end(value_end(begin, false)),
                 fmt::format("  # {}: {}", subject, comments_.at(subject)));
      }
      return;
    }
    const std::size_t column = begin - *std::prev(std::ranges::upper_bound(line_starts_, begin));
    for (const YamlNode& child : added) {
      insert(block_end(begin, column, is_list),
             is_list ? "\n" + std::string(column, ' ') + "- " + yaml_flow(child) + comment_for(child.text)
                     : block_entry(child, column));
    }
  }

  /// `start` is where the text of `node` is. The parser would give the anchor's place for an alias.
  void change(const YamlNode& node, const YamlNode& wanted, std::size_t start, bool in_flow) {
    if (have_same_values(node, wanted)) return;
    if (node.kind == YamlNode::Kind::null) return insert(start, " " + yaml_flow(wanted));
    const std::size_t begin = next_token(start);
    if (node.kind != wanted.kind || node.kind == YamlNode::Kind::scalar || at(begin) == '*') {
      patches_.push_back({begin, value_end(begin, in_flow), yaml_flow(wanted)});
      if (!in_flow) insert(line_end(patches_.back().end), comment_for(wanted.key));
      return;
    }
    const bool is_flow = at(begin) == '[' || at(begin) == '{';
    std::vector<YamlNode> added;
    for (std::size_t i = 0; i < wanted.children.size(); ++i) {
      const YamlNode& child = wanted.children[i];
      const YamlNode* old = node.child(child.key);
      if (node.kind == YamlNode::Kind::list) old = i < node.children.size() ? &node.children[i] : nullptr;
      if (old != nullptr && have_same_values(*old, child)) continue;
      if (old == nullptr || old->merged) {
        added.push_back(child);
      } else if (node.kind == YamlNode::Kind::list) {
        change(*old, child, offset_of(old->location), is_flow);
      } else {
        change(*old, child, text_.find(':', value_end(offset_of(old->key_location), is_flow)) + 1, is_flow);
      }
    }
    append(node, added, begin, is_flow, in_flow);
  }

  const std::string& text_;
  const Environment& comments_;
  std::vector<std::size_t> line_starts_ = {0};
  std::vector<Patch> patches_;
};

}  // namespace

YamlNode yaml_word(const std::string& text) {
  return {.kind = YamlNode::Kind::scalar, .text = text, .tag = "?"};
}

YamlNode yaml_list(const Strings& words) {
  YamlNode list{.kind = YamlNode::Kind::list};
  std::ranges::transform(words, std::back_inserter(list.children), yaml_word);
  return list;
}

std::string yaml_flow(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::null) return "null";
  if (node.kind == YamlNode::Kind::scalar) {
    const bool is_plain = node.tag == "?" && is_plain_word(node.text) && node.text != "-" &&
                          lower(node.text) != "null" && node.text.find_first_of(",:@%") == std::string::npos;
    return is_plain ? node.text : yaml_scalar(node.text);
  }
  const bool is_list = node.kind == YamlNode::Kind::list;
  Strings items;
  for (const YamlNode& child : node.children) items.push_back(is_list ? yaml_flow(child) : flow_entry(child));
  return is_list ? "[" + join(items, ", ") + "]" : "{" + join(items, ", ") + "}";
}

std::optional<std::string> edited_yaml(const std::string& text, const YamlNode& wanted,
                                       const Environment& comments) {
  Findings mistakes;
  // YAML has more layouts than the editor knows, so its work counts only if it reads back as was wanted.
  try {
    std::string result = YamlEditor(text, comments).edit(parse_yaml(text, "", mistakes), wanted);
    if (have_same_values(parse_yaml(result, "", mistakes), wanted) && mistakes.empty()) return result;
  } catch (const std::exception&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace cuship::config
