#pragma once

#include <functional>
#include <memory>

#include "base/system.hpp"
#include "plan/compile_commands.hpp"
#include "plan/plan.hpp"
#include "release/launcher_files.hpp"

namespace cuship::release {

/// Takes the plan's workspace for this process, waiting for any other build that has it, and empties it.
/// Workspaces that have not been used for a week are removed.
std::unique_ptr<FileLock> open_workspace(const plan::Plan& plan, const std::function<void()>& on_wait);

/// Puts in an open workspace what the launcher needs: its settings, and the links that lead to the source.
LauncherSettings set_up_launcher(const plan::Plan& plan);

/// The folders in which `commands` look for headers, told apart into the project's and the system's. Call it
/// after the trial compile, which shows the compiler's own.
SurveyRequest survey_request(const plan::Plan& plan, const LauncherSettings& launcher,
                             const std::vector<plan::CompileCommand>& commands,
                             std::vector<fs::path> skipped);

/// A path that a compiler printed, as the user knows it.
fs::path real_path(const LauncherSettings& launcher, const fs::path& folder, const std::string& printed);

}  // namespace cuship::release
