#include "base/folding.hpp"

#include <fmt/format.h>

#include <map>
#include <tuple>

#include "base/text.hpp"

namespace cuship {
namespace {

std::string file_name_of(const Finding& finding) {
  return finding.location.file.substr(finding.location.file.rfind('/') + 1);
}

/// Findings have one cause if they are alike in all but their file, and have the same fix.
auto cause_of(const Finding& finding) {
  const std::string name = file_name_of(finding);
  const bool is_about_its_file = !finding.subject.empty() && finding.location.file.ends_with(finding.subject);
  const bool has_one_file = !name.empty() && finding.location.line == 0 && !finding.rule.empty();
  return std::tuple(finding.rule, finding.severity,
                    has_one_file ? replace_all(finding.fix, name, "") : finding.fix,
                    is_about_its_file ? "" : finding.subject, has_one_file ? "" : finding.message);
}

Findings one_for_each_cause(const Findings& findings) {
  Findings first;
  std::vector<Strings> others;
  std::multimap<decltype(cause_of({})), std::size_t> indexes;
  for (const Finding& finding : findings) {
    const auto [begin, end] = indexes.equal_range(cause_of(finding));
    // Two findings at one place differ in more than their file, so both are shown.
    const bool repeats_a_file = std::any_of(
        begin, end, [&](const auto& entry) { return first[entry.second].location == finding.location; });
    if (begin == end || repeats_a_file) {
      indexes.emplace(cause_of(finding), first.size());
      first.push_back(finding);
      others.emplace_back();
    } else if (Strings& files = others[begin->second]; !has(files, to_string(finding.location))) {
      files.push_back(to_string(finding.location));
    }
  }
  for (std::size_t i = 0; i < first.size(); ++i) {
    for (std::string& file : others[i]) file.erase(0, file.rfind('/') + 1);
    if (!others[i].empty())
      first[i].message += fmt::format("; likewise in {} ({})", count_of(others[i].size(), "other file"),
                                      first_few(others[i], 2));
  }
  return first;
}

}  // namespace

Findings folded(const Findings& findings) {
  const Findings causes = one_for_each_cause(findings);
  const auto kind_of = [](const Finding& finding) { return std::pair(finding.rule, finding.severity); };
  std::map<std::pair<std::string, Severity>, std::size_t> totals;
  for (const Finding& finding : causes) ++totals[kind_of(finding)];
  std::map<std::pair<std::string, Severity>, std::size_t> counts;
  Findings shown;
  for (Finding finding : causes) {
    const std::size_t most = finding.severity == Severity::error ? 15 : 5;
    const std::size_t total = totals[kind_of(finding)];
    const std::size_t count = ++counts[kind_of(finding)];
    if (count <= most || total == most + 1 || finding.rule.empty()) {
      shown.push_back(std::move(finding));
    } else if (count == most + 1) {
      finding.message = fmt::format("{} more of this rule, which --verbose and --json list", total - most);
      finding.fix.clear();
      finding.location = {};
      shown.push_back(std::move(finding));
    }
  }
  std::ranges::stable_sort(shown, {}, &Finding::severity);
  return shown;
}

}  // namespace cuship
