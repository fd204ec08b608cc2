#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/rule_table.hpp"

namespace cuship {

/// A place in a file. Lines and columns count from 1; 0 and an empty file mean unknown.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;

  bool operator==(const Location&) const = default;
  static auto fields(auto& self) { return std::tie(self.file, self.line, self.column); }
};

enum class Severity { note, warning, error };

/// A row of rule_table.hpp, and one of that row's severities.
class Rule {
 public:
  /// The rule of this name, with its gravest severity. A name that the table lacks does not compile.
  consteval Rule(const char* name) : Rule(*rule_table::find(name), Severity::error) {}
  /// The rule with `severity` or, if its row lacks that, with the nearest that it has.
  constexpr Rule(Rule rule, Severity severity) : Rule(*rule.row_, severity) {}
  constexpr Rule(const rule_table::Row& row, Severity severity) : row_(&row), severity_(severity) {
    const auto has = [&](int level) { return (row.traits & (1U << level)) != 0; };
    int level = static_cast<int>(severity);
    while (level > 0 && !has(level)) --level;
    while (!has(level)) ++level;
    severity_ = static_cast<Severity>(level);
  }

  constexpr std::string_view name() const { return row_->name; }
  constexpr Severity severity() const { return severity_; }

 private:
  const rule_table::Row* row_;
  Severity severity_;
};

/// Something that a check noticed. Findings are collected and reported together.
struct Finding {
  Finding() = default;
  Finding(Rule broken, std::string what, std::string how_to_fix = {}, Location where = {},
          std::string about = {});

  std::string rule;  ///< A matrix accepts findings by it, and scripts look for it, so it never changes.
  Severity severity = Severity::error;
  std::string message;
  std::string fix;
  Location location;
  std::string subject;  ///< The capability ("9.0"), library or file concerned, where there is one.
  /// The modules concerned within the file, by their CUDA files or their own names.
  std::vector<std::string> modules;

  /// As Rule's constructor does, this takes the nearest severity that the rule has.
  void set_severity(Severity wanted);
  /// Puts `more` after the fix that it has.
  void add_fix(const std::string& more);

  bool operator==(const Finding&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.rule, self.severity, self.message, self.fix, self.location, self.subject,
                    self.modules);
  }
};

using Findings = std::vector<Finding>;

bool has_errors(const Findings& findings);
Findings errors_in(Findings findings);
/// What --strict adds: one error if there are warnings.
Findings warnings_as_error(const Findings& findings);
void append(Findings& to, const Findings& more);

std::string_view to_string(Severity severity);
/// "file:line:column", as far as it is known.
std::string to_string(const Location& location);
/// "file:line:column: error: message [rule]", with the fix on a second line.
std::string to_string(const Finding& finding);

}  // namespace cuship
