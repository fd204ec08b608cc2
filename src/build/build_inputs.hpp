#pragma once

#include <set>

#include "launcher/settings.hpp"
#include "plan/plan.hpp"

namespace cuship::build {

/// The files that a finished compile phase has read, as the user knows them: every source and header and, in
/// a CMake build, whatever else build.ninja names as an input.
std::set<fs::path> inputs_of_build(const plan::Plan& plan, const launcher::LauncherSettings& launcher);

}  // namespace cuship::build
