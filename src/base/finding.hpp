#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuship {

/// A place in a file. Lines and columns count from 1; 0 and an empty file mean unknown.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;

  bool operator==(const Location&) const = default;
};

enum class Severity { note, warning, error };

/// Something that a check noticed. Findings are collected and reported together.
struct Finding {
  std::string rule;  ///< Stable kebab-case name; a matrix accepts findings by it.
  Severity severity = Severity::error;
  std::string message;
  std::string fix;
  Location location;
  std::string subject;  ///< The capability ("9.0"), library or file concerned, where there is one.

  bool operator==(const Finding&) const = default;
};

using Findings = std::vector<Finding>;

bool has_errors(const Findings& findings);
void append(Findings& to, const Findings& more);

std::string_view to_string(Severity severity);
/// "file:line:column", as far as it is known.
std::string to_string(const Location& location);
/// "file:line:column: error: message [rule]", with the fix on a second line.
std::string to_string(const Finding& finding);

}  // namespace cuship
