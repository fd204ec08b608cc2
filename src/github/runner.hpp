#pragma once

// Text for the Actions runner: workflow commands, and the files that it reads after a step.

#include <string>
#include <string_view>

#include "base/files.hpp"
#include "base/finding.hpp"
#include "base/system.hpp"

namespace cuship::github {

bool in_actions();

/// A workflow command for each finding, as far as GitHub shows them: ten of each severity, the last of which
/// then counts the rest. Files under `workspace` are named from there.
Strings annotation_lines(const Findings& findings, const fs::path& workspace);

/// `outputs` as GITHUB_OUTPUT takes them. Values may hold any text.
std::string outputs_text(const Environment& outputs);

/// Adds to the step's outputs. Does nothing outside a step.
void write_outputs(const Environment& outputs);
/// Adds to the step's summary, cut at a line so that the file stays within GitHub's limit.
void write_summary(std::string markdown);

}  // namespace cuship::github
