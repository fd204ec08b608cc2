#pragma once

// The project's source as git knows it. Nothing here writes to the user's checkout.

#include <vector>

#include "base/files.hpp"
#include "plan/plan.hpp"

namespace cuship::probe {

/// The top of the git work tree that `folder` is in.
std::optional<fs::path> repository_around(const fs::path& folder);

/// The version is the matrix's or its version file's, else `git describe` less a leading v, else 0.0.0
/// with a warning.
plan::Source describe_source(const config::Project& project);

/// The folders that .gitmodules names and that are empty or missing, as it names them. It is looked for at
/// the top of the repository, or outside git in `folder`.
Strings absent_submodules(const fs::path& folder);
bool is_sparse_checkout(const fs::path& folder);

/// The first line of a tracked build file that matches the regular expression `pattern`, outside a comment.
std::optional<Location> find_in_build_files(const fs::path& source, const std::string& pattern);

/// Files by their names in the repository.
struct Changes {
  Strings tracked;
  Strings untracked;  ///< Not those that git ignores.
};

/// How the work tree differs from `commit` now.
Changes changes_since(const std::string& commit, const fs::path& repository);

/// The hash of what a revision such as refs/tags/v1^{commit} names, if there is such a thing.
std::optional<std::string> object_named(const fs::path& repository, const std::string& revision);

bool has_commit(const fs::path& repository, const std::string& commit);

/// A clone at `commit`, its submodules taken from those that are checked out in `repository`. Without
/// `with_files`, its work tree is left empty, and each submodule is at the commit that it is at now.
void clone_at(const fs::path& repository, const std::string& commit, const fs::path& destination,
              bool with_files);

}  // namespace cuship::probe
