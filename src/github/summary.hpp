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

/// A warning if the run is for a tag (`ref` is GITHUB_REF) that does not end in the release's version.
Findings check_tag(const std::string& ref, const std::string& version);

/// The outputs that action.yml declares.
Environment build_outputs(const std::vector<release::Outcome>& outcomes);

}  // namespace cuship::github
