#pragma once

// The patterns of `stage` and `archives`.

#include <optional>
#include <set>

#include "plan/plan.hpp"

namespace cuship::package {

/// A link counts even if it leads nowhere.
inline bool is_present(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

/// The first file under `folder`, if there is one.
std::optional<fs::path> any_file_in(const fs::path& folder);

/// What `pattern` matches, from `root` unless it is absolute. Nothing inside a folder that matches is listed.
std::set<fs::path> matches_of(const std::string& pattern, const fs::path& root);

Finding matches_nothing(const config::StagePattern& item, const fs::path& root);

/// Throws an input error for the patterns that match nothing and name files which exist before the compile:
/// those in the source, and those with an absolute path. A CMake build may write to the source. A pattern is
/// passed over if `ninja_file`, its build.ninja, shows that, and gets only a warning if the build
/// `has_own_commands`.
Findings check_patterns_early(const plan::Plan& plan, std::string_view ninja_file, bool has_own_commands);

}  // namespace cuship::package
