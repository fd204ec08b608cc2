#pragma once

// What a step shows and hands on. All text from projects and tools is escaped.

#include <string>
#include <vector>

#include "release/outcome.hpp"

namespace cuship::github {

/// Markdown: the coverage grid, sizes, phase times, hit rates, the slowest files and the findings.
std::string build_summary(const release::Outcome& outcome);
/// Markdown for the findings that stopped a command.
std::string stop_summary(const Findings& findings);

/// The outputs that action.yml declares.
Environment build_outputs(const std::vector<release::Outcome>& outcomes);

}  // namespace cuship::github
