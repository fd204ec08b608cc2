#pragma once

#include <map>
#include <set>

#include "launcher/settings.hpp"
#include "plan/plan.hpp"

namespace cuship::build {

/// Files as the user knows them. Each has the start of its SHA-256 as each cached compile read it.
using Inputs = std::map<fs::path, std::set<std::string>>;

/// What a finished compile phase has read: every source and header and, in a CMake build, whatever else
/// build.ninja names as an input.
Inputs inputs_of_build(const plan::Plan& plan, const launcher::LauncherSettings& launcher);

/// The files that build.ninja says the build writes.
std::set<fs::path> declared_outputs(const plan::Plan& plan);

}  // namespace cuship::build
