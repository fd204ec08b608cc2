#pragma once

// Files that lay in the source folder when a build began, are not in its commit, and reach its release.

#include "build/build_inputs.hpp"
#include "plan/plan.hpp"
#include "probe/source_files.hpp"

namespace cuship::release {

/// The files in `top` that the install rules or the `source` patterns may have copied.
std::set<fs::path> files_offered_to_stage(const plan::Plan& plan, const fs::path& top);

/// Knows what cuship has written, in this run or an earlier one, to folders that may lie in the project.
probe::IsOutput outputs_in_source(const plan::Plan& plan, const std::optional<fs::path>& shard_folder);

/// Those that a compile, a link or CMake has read, relative to the repository. Toolchains and Python
/// environments that are installed in the checkout do not count.
Strings untracked_inputs(const plan::Plan& plan, const build::Inputs& inputs);

/// The stage's files that an earlier build seems to have left: ones that git ignores, and compiled ones that
/// it does not track. Returns their originals.
std::vector<fs::path> stale_files_in_stage(const plan::Plan& plan);
Findings stale_file_findings(const plan::Plan& plan, const std::vector<fs::path>& files);

}  // namespace cuship::release
