#pragma once

#include "base/log.hpp"
#include "plan/plan.hpp"

namespace cuship::package {

/// Fills the stage by the install steps and the patterns. A pattern copies what it matches by its own
/// name: a folder with its contents, and a link with the files beside it that it leads to. Throws one input
/// error for all patterns that match nothing or collide, and one for an archive that would be empty.
void stage_release(const plan::Plan& plan, Log& log);

/// Applies the patterns alone. Where there is a build for each Python, that is done after each.
void stage_by_patterns(const plan::Plan& plan, const fs::path& stage);

/// Moves what the build for one Python has staged to the release's stage. Another file of the same name is an
/// error.
void merge_stage(const fs::path& from, const fs::path& to, const std::string& python, Log& log);

}  // namespace cuship::package
