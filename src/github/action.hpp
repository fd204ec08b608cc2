#pragma once

// Where a workflow finds cuship's action.

#include <string>

#include "base/files.hpp"
#include "base/finding.hpp"

namespace cuship::github {

/// For a workflow in `repository`: the repository itself if it is cuship's, else the GitHub repository that
/// this program was built from, else a copy under .github/actions.
std::string default_action(const fs::path& repository);

/// Throws an input error unless `action` is OWNER/REPOSITORY@REF or ./PATH.
void check_action(const std::string& action);

/// A warning if `action` is a folder of `repository` that holds no action.
Findings check_action_present(const std::string& action, const fs::path& repository);

/// If `action` is the copy under .github/actions, makes it from the source that this program carries, or
/// brings it up to date. The findings say what was done, or that a local action is still missing.
Findings provide_action(const std::string& action, const fs::path& repository);

}  // namespace cuship::github
