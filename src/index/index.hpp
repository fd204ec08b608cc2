#pragma once

// Static indexes for pip, one for each local version: SITE/LOCAL/PROJECT/index.html, and SITE/simple/ for
// files with no local version.

#include <vector>

#include "base/finding.hpp"
#include "index/distribution.hpp"

namespace cuship::index {

struct IndexOptions {
  fs::path site;
  /// The URL of a folder from which the files will be served. Empty: they are copied into the site.
  std::string base_url;
  /// With a `base_url`, each wheel's metadata is served beside it. Otherwise the index says so only for a
  /// wheel that has that file beside it here.
  bool serves_metadata = false;
  bool replace = false;  ///< A file may take the place of another of its name.
};

struct IndexResult {
  std::map<std::string, Strings> added;  ///< The names of the files, by their index.
  Findings findings;
};

/// The wheels and sdists among `paths`, and at any depth in those that are folders, but for the folder
/// `site`. Throws an input error if there are none, or a file that is named is neither.
std::vector<Distribution> find_distributions(const std::vector<fs::path>& paths, const fs::path& site);

/// Adds to whatever the site lists. Everything is checked before the first file is written, and no page names
/// a file that is not there yet.
IndexResult add_to_index(const std::vector<Distribution>& files, const IndexOptions& options);

}  // namespace cuship::index
