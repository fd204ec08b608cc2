#include "audit/gates/gate_places.hpp"

#include <climits>
#include <deque>

namespace cuship::audit {
namespace {

/// One branch of a conditional.
struct EnclosingBranch {
  std::vector<const OutlineItem*> conditions;  ///< Its own and those before it, latest first. No #else.
  int first_line = 0;
  int last_line = INT_MAX;
};

/// The branches that hold `line`, innermost first.
std::vector<EnclosingBranch> branches_around(const Outline& outline, int line) {
  using Kind = OutlineItem::Kind;
  std::vector<EnclosingBranch> open;
  std::vector<EnclosingBranch> around;
  for (const OutlineItem& item : outline.items) {
    if (item.kind == Kind::open) open.push_back({{&item}, item.line});
    if (item.kind != Kind::branch && item.kind != Kind::close) continue;
    EnclosingBranch& branch = open.back();
    if (branch.first_line < line && line < item.line)
      around.push_back({branch.conditions, branch.first_line, item.line});
    branch.first_line = item.line;
    if (item.text.starts_with("#elif")) branch.conditions.insert(branch.conditions.begin(), &item);
    if (item.kind == Kind::close) open.pop_back();
  }
  return around;
}

}  // namespace

const GateTracer::Source& GateTracer::source_of(std::string_view file) {
  const auto [entry, is_new] = sources_.try_emplace(file);
  std::error_code ignored;
  if (is_new && fs::is_regular_file(one_.path_of(file), ignored)) {  // #line can name any file.
    const std::string text = read_file(one_.path_of(file));
    entry->second = {split_exactly(text, '\n'), outline_of(text)};
  }
  return entry->second;
}

GatePlace GateTracer::the_line_itself(SourceLine line) {
  const Strings& lines = source_of(line.file).lines;
  const auto index = static_cast<std::size_t>(line.line - 1);
  return {line, index < lines.size() ? std::string(trim(lines[index]).substr(0, 200)) : ""};
}

std::optional<GateTracer::Definition> GateTracer::differing_definition(std::string_view macro) const {
  for (const auto& [text, rival] : {std::pair(&other_, &one_), std::pair(&one_, &other_)}) {
    const std::vector<TextLine>& rivals = rival->definitions_of(macro);
    for (const TextLine& text_line : text->definitions_of(macro)) {
      if (!has(rivals, text_line.text, &TextLine::text)) return Definition{&text_line, text};
    }
  }
  return std::nullopt;
}

/// Follows the macros that `code` names, and theirs in turn, to the nearest one whose definition differs
/// between the two texts. If that macro is CUDA's or the compiler's, the cause is the last of the project's
/// macros on the way. If there is none, the cause is `code` itself, and the result has a null `text_line`.
std::optional<GateTracer::Definition> GateTracer::cause_among_macros(std::string_view code) const {
  const auto is_projects = [&](const TextLine& text_line) {
    return !text_line.from.file.starts_with('<') && !one_.is_cuda_header(text_line.from.file) &&
           !other_.is_cuda_header(text_line.from.file);
  };
  std::optional<Definition> by_way_of_cuda;
  std::set<std::string_view> seen;
  for (std::deque<std::pair<std::string_view, const TextLine*>> pending{{code, nullptr}}; !pending.empty();
       pending.pop_front()) {
    const auto [text, last_own] = pending.front();
    for (const std::string_view name : identifiers_in(text)) {
      if (!seen.insert(name).second) continue;
      const auto differing = differing_definition(name);
      if (differing && is_projects(*differing->text_line)) return differing;
      if (differing && !by_way_of_cuda) by_way_of_cuda = Definition{last_own};
      for (const TextLine& text_line : other_.definitions_of(name))
        pending.emplace_back(text_line.text, is_projects(text_line) ? &text_line : last_own);
    }
  }
  return by_way_of_cuda;
}

GatePlace GateTracer::place_of_extra_line(const UnitText& text, SourceLine line) {
  const UnitText& rival = &text == &one_ ? other_ : one_;
  for (int depth = 0; !rival.reads(line.file) && text.include_of(line.file).line > 0 && depth < 200; ++depth)
    line = text.include_of(line.file);
  const OutlineItem* innermost = nullptr;
  for (const EnclosingBranch& branch : branches_around(source_of(line.file).outline, line.line)) {
    if (rival.next_live_line({line.file, branch.first_line}) < branch.last_line) break;
    for (const OutlineItem* condition : branch.conditions) {
      if (cause_among_macros(condition->text)) return {{line.file, condition->line}, condition->text};
      if (innermost == nullptr) innermost = condition;
    }
  }
  return innermost != nullptr ? GatePlace{{line.file, innermost->line}, innermost->text}
                              : the_line_itself(line);
}

GatePlace GateTracer::place_of_changed_line(SourceLine line) {
  // A macro's call may go on for several lines, and all of it expands on the first.
  const Strings& lines = source_of(line.file).lines;
  const int end = std::min({other_.next_live_line(line), line.line + 50, static_cast<int>(lines.size()) + 1});
  std::string code;
  for (int number = std::max(line.line, 1); number < end; ++number) {
    const std::string_view text = lines[static_cast<std::size_t>(number - 1)];
    if (!trim(text).starts_with('#')) (code += text.substr(0, text.find("//"))) += ' ';
  }
  const std::optional<Definition> cause = cause_among_macros(code);
  if (!cause || cause->text_line == nullptr) return the_line_itself(line);
  return cause->only_in != nullptr ? place_of_extra_line(*cause->only_in, cause->text_line->from)
                                   : the_line_itself(cause->text_line->from);
}

}  // namespace cuship::audit
