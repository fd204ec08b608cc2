#pragma once

// Text for the Actions runner: workflow commands, and the files that it reads after a step.

#include <string>
#include <string_view>

#include "base/files.hpp"
#include "base/finding.hpp"
#include "base/system.hpp"

namespace cuship::github {

bool in_actions();
/// The tag that this run is for, if it is for one.
std::optional<std::string> tag_of_run();
/// The kind of this run, as a variant's `when` names it. Outside GitHub Actions it is `otherwise`.
std::string event_of_run(const std::string& otherwise);

/// A workflow command for each finding, as far as GitHub shows them: ten of each severity, the last of which
/// then counts the rest. Files under `workspace` are named from there.
Strings annotation_lines(const Findings& findings, const fs::path& workspace);

/// `outputs` as GITHUB_OUTPUT takes them. Values may hold any text.
std::string outputs_text(const Environment& outputs);

/// `markdown`, cut at a line so that it fits after `used` bytes. GitHub drops a summary over 1 MiB.
std::string fit_summary(std::string markdown, std::size_t used);

/// Adds to the step's outputs. Does nothing outside a step.
void write_outputs(const Environment& outputs);
/// Adds to the step's summary, as far as there is room.
void write_summary(const std::string& markdown);

}  // namespace cuship::github
