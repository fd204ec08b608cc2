#include "base/finding.hpp"

#include <algorithm>

namespace cuship {

bool has_errors(const Findings& findings) {
  return std::any_of(findings.begin(), findings.end(),
                     [](const Finding& finding) { return finding.severity == Severity::error; });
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
