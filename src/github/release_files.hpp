#pragma once

// The files that the jobs of one run made, checked before any is published.

#include <vector>

#include "manifest/manifest.hpp"

namespace cuship::github {

struct ReleaseFile : manifest::Asset {
  fs::path path;
  bool is_own = false;  ///< No manifest describes it, so a job of the user's made it.
};

struct ReleaseFiles {
  std::vector<manifest::Manifest> manifests;  ///< In the matrix's order.
  std::vector<ReleaseFile> files;             ///< By name.
  Strings missing;                            ///< Variants and jobs that did not deliver.

  /// The text of SHA256SUMS.
  std::string checksums() const;
};

/// Takes every file under `folder`. `results` holds those of the user's jobs by id, as far as they are known.
/// A variant that does not run on `event` is not missed. Throws if a file differs from its manifest or its
/// checksum, is lost, or is one that GitHub would refuse.
ReleaseFiles gather_release_files(const config::Matrix& matrix, const fs::path& folder,
                                  const Environment& results, std::string_view event);

}  // namespace cuship::github
