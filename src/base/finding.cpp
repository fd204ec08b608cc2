#include "base/finding.hpp"

#include "base/text.hpp"

namespace cuship {

Finding::Finding(Rule broken, std::string what, std::string how_to_fix, Location where, std::string about)
    : rule(broken.name()),
      severity(broken.severity()),
      message(std::move(what)),
      fix(std::move(how_to_fix)),
      location(std::move(where)),
      subject(std::move(about)) {}

void Finding::set_severity(Severity wanted) {
  if (const rule_table::Row* row = rule_table::find(rule)) severity = Rule(*row, wanted).severity();
}

void Finding::add_fix(const std::string& more) { fix += (fix.empty() ? "" : "; ") + more; }

bool has_errors(const Findings& findings) { return has(findings, Severity::error, &Finding::severity); }

Findings errors_in(Findings findings) {
  std::erase_if(findings, [](const Finding& finding) { return finding.severity != Severity::error; });
  return findings;
}

Findings warnings_as_error(const Findings& findings) {
  Strings rules;
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::warning && !has(rules, finding.rule)) rules.push_back(finding.rule);
  }
  if (rules.empty()) return {};
  return {{"strict", "--strict makes warnings fail, and there are some: " + join(rules, ", "),
           "fix them, or accept them"}};
}

void append(Findings& to, const Findings& more) { to.insert(to.end(), more.begin(), more.end()); }

std::string_view to_string(Severity severity) {
  if (severity == Severity::error) return "error";
  return severity == Severity::warning ? "warning" : "note";
}

std::string to_string(const Location& location) {
  std::string text = location.file;
  if (location.line > 0) text += ":" + std::to_string(location.line);
  if (location.line > 0 && location.column > 0) text += ":" + std::to_string(location.column);
  return text;
}

std::string to_string(const Finding& finding) {
  std::string text = finding.location.file.empty() ? "" : to_string(finding.location) + ": ";
  text += std::string(to_string(finding.severity)) + ": " + finding.message;
  if (!finding.rule.empty()) text += " [" + finding.rule + "]";
  if (!finding.fix.empty()) text += "\n  fix: " + finding.fix;
  return text;
}

}  // namespace cuship
