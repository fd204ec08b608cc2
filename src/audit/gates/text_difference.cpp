#include "audit/gates/text_difference.hpp"

#include <array>

#include "audit/gates/gate_places.hpp"
#include "audit/gates/line_change.hpp"
#include "audit/gates/source_set.hpp"

namespace cuship::audit {
namespace {

std::vector<const TextLine*> text_lines_outside_cuda(const UnitText& text, const UnitText& other) {
  std::vector<const TextLine*> text_lines;
  std::string_view file;
  bool in_cuda_header = false;
  for (const TextLine& text_line : text.text_lines()) {
    if (text_line.from.file.data() != file.data()) {
      file = text_line.from.file;
      in_cuda_header = text.is_cuda_header(file) || other.is_cuda_header(file);
    }
    text_lines.push_back(in_cuda_header ? nullptr : &text_line);
  }
  return text_lines;
}

/// How often each line is still to come.
std::map<SourceLine, int> line_counts(const std::vector<const TextLine*>& text_lines) {
  std::map<SourceLine, int> counts;
  for (const TextLine* text_line : text_lines) {
    if (text_line != nullptr) ++counts[text_line->from];
  }
  return counts;
}

/// Whether `line`, one of `text`'s, is absent or is a whole definition of a constant that neither text uses.
/// PyTorch has one that changes with nearly every GPU, and to ask the front end would cost two more compiles.
bool gives_no_code(const TextLine* line, const UnitText& text, const UnitText& other) {
  if (line == nullptr) return true;
  const std::string_view name = constant_defined_by(line->text);
  if (name.empty() || line == text.text_lines().data()) return false;
  if (const std::string_view before = trim(std::prev(line)->text);
      before.empty() || !contains(";{}", {&before.back(), 1}))
    return false;
  return std::ranges::all_of(std::array{&text, &other}, [&](const UnitText* unit) {
    return std::ranges::none_of(unit->text_lines(), [&](const TextLine& one) {
      return contains(one.text, name) && constant_defined_by(one.text) != name;
    });
  });
}

}  // namespace

TextDifference::TextDifference(const UnitText& built, cuda::Arch built_arch, const UnitText& own,
                               cuda::Arch own_arch, const fs::path& source_root) {
  align(built, own);
  GateTracer tracer(built, own);
  std::map<std::string_view, std::string> names;
  for (Match& match : matches_) {
    const bool in_both = match.built != nullptr && match.own != nullptr;
    if (in_both && match.built->text == match.own->text) continue;
    const LineChange change = in_both ? change_between(match.built->text, built_arch.number * 10,
                                                       match.own->text, own_arch.number * 10)
                                      : LineChange::code;
    if (change == LineChange::none ||
        (gives_no_code(match.built, built, own) && gives_no_code(match.own, own, built)))
      continue;
    const GatePlace place = in_both                ? tracer.place_of_changed_line(match.own->from)
                            : match.own != nullptr ? tracer.place_of_extra_line(own, match.own->from)
                                                   : tracer.place_of_extra_line(built, match.built->from);
    const fs::path file = own.path_of(place.at.file);
    const auto [name, is_new] = names.try_emplace(place.at.file);
    if (is_new) name->second = source_name(file, source_root);
    match.gate = add_gate({.location = {name->second, place.at.line},
                           .condition = place.condition,
                           .suspected = change == LineChange::value || is_in_python_package(file)});
  }
}

/// Pairs the lines of text that come from the same source line. CUDA's own lines are taken from the GPU's own
/// text alone.
void TextDifference::align(const UnitText& built, const UnitText& own) {
  std::vector<const TextLine*> left = text_lines_outside_cuda(built, own);
  std::erase(left, nullptr);
  const std::vector<const TextLine*> right = text_lines_outside_cuda(own, built);
  std::map<SourceLine, int> left_to_come = line_counts(left);
  std::map<SourceLine, int> right_to_come = line_counts(right);
  for (std::size_t i = 0, j = 0; i < left.size() || j < right.size();) {
    Match match{i < left.size() ? left[i] : nullptr, j < right.size() ? right[j] : nullptr};
    if (j < right.size() && match.own == nullptr) {
      const TextLine* cuda_text_line = &own.text_lines()[j++];
      matches_.push_back({cuda_text_line, cuda_text_line});
      continue;
    }
    if (match.built != nullptr && match.own != nullptr && match.built->from != match.own->from) {
      const bool only_own_has_it = right_to_come[match.own->from] > left_to_come[match.own->from];
      (only_own_has_it ? match.built : match.own) = nullptr;
    }
    if (match.built != nullptr) --left_to_come[left[i++]->from];
    if (match.own != nullptr) --right_to_come[right[j++]->from];
    matches_.push_back(match);
  }
}

std::size_t TextDifference::add_gate(Gate gate) {
  const auto known = std::ranges::find(gates_, gate.location, &Gate::location);
  if (known == gates_.end()) {
    gates_.push_back(std::move(gate));
    return gates_.size() - 1;
  }
  known->suspected = known->suspected && gate.suspected;
  return static_cast<std::size_t>(known - gates_.begin());
}

bool TextDifference::differs(const Match& match, bool suspected) const {
  return match.gate && gates_[*match.gate].suspected == suspected;
}

std::size_t TextDifference::changed_lines(bool suspected) const {
  return static_cast<std::size_t>(
      std::ranges::count_if(matches_, [&](const Match& match) { return differs(match, suspected); }));
}

std::pair<std::string, std::string> TextDifference::texts_to_compile(bool suspected) const {
  const std::string one_system_header = "# 1 \"unit.cu\"\n# 1 \"unit.h\" 1 3\n";
  std::pair<std::string, std::string> texts{one_system_header, one_system_header};
  std::ptrdiff_t lead = 0;  // How many lines more the first text has.
  const auto add = [](std::string& text, const TextLine* text_line) -> std::ptrdiff_t {
    if (text_line == nullptr) return 0;
    (text += text_line->text) += '\n';
    return std::ranges::count(text_line->text, '\n') + 1;
  };
  for (const Match& match : matches_) {
    const bool shared = !differs(match, suspected);
    if (shared) {
      (lead < 0 ? texts.first : texts.second).append(static_cast<std::size_t>(std::abs(lead)), '\n');
      lead = 0;
    }
    lead += add(texts.first, match.own) - add(texts.second, shared ? match.own : match.built);
  }
  return texts;
}

}  // namespace cuship::audit
