#pragma once

// What a release says of itself: its tag, title and notes.

#include "github/release_files.hpp"

namespace cuship::github {

/// Where a release goes, and which run made it.
struct ReleaseTarget {
  std::string tag;  ///< Empty for a rolling release, whose tag the matrix gives.
  std::string commit;
  std::string repository_url;  ///< Empty: the notes have no links.
  std::string run_id;
};

struct ReleasePage {
  std::string tag;
  std::string title;  ///< Empty: GitHub's own, or the one that the release has.
  std::string notes;
  bool prerelease = false;
  Findings findings;
};

/// Throws if the files are not of the target's commit and version, or if some are missing and `how` does not
/// allow that.
ReleasePage release_page(const config::Matrix& matrix, const config::Publishing& how,
                         const ReleaseFiles& files, const ReleaseTarget& target);

/// The URL under which the assets of a tag's release are, with its last slash. Empty if the repository's is
/// not known.
std::string downloads_url(const ReleaseTarget& target, const std::string& tag);

/// Whether the version in `tag` goes on with rc, alpha, beta, dev or the like.
bool names_prerelease(const std::string& tag);

}  // namespace cuship::github
