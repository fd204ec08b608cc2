#pragma once

// The pip index on GitHub Pages. Its pages are kept on a branch, and link to the release's assets.

#include "config/github.hpp"
#include "github/release_files.hpp"
#include "index/distribution.hpp"

namespace cuship::github {

/// The release's wheels and sdists. Each wheel's metadata is written to `scratch`, and joins the release's
/// files. Throws if pip would not take one from an index.
std::vector<index::Distribution> prepare_for_index(ReleaseFiles& release, const fs::path& scratch);

/// Adds `files`, which are served from `downloads`, to the index on the branch of the checkout's `origin`.
/// Makes the branch if there is none. Returns warnings.
Findings publish_index(const config::PagesIndex& place, const std::vector<index::Distribution>& files,
                       const std::string& downloads, const fs::path& checkout);

}  // namespace cuship::github
