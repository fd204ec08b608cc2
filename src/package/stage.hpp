#pragma once

#include "base/log.hpp"
#include "plan/plan.hpp"

namespace cuship::package {

/// Fills the stage by the install steps and the patterns. A pattern copies what it matches by its own
/// name: a folder with its contents, and a link with the files beside it that it leads to. Throws one input
/// error for all patterns that match nothing or collide, and one for an archive that would be empty.
void stage_release(const plan::Plan& plan, Log& log);

/// Where there is a build for each Python, the patterns are applied after each. This does so, and moves what
/// that build has staged to the release's stage.
void stage_wheel_build(const plan::Plan& plan, const host::Python& python, Log& log);

}  // namespace cuship::package
