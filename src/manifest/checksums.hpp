#pragma once

#include <map>
#include <set>
#include <string>

#include "base/files.hpp"

namespace cuship::manifest {

/// The SHA-256 of files, by their names.
using Checksums = std::map<std::string, std::string>;

/// The lines of `text` that are in sha256sum's own format.
Checksums read_checksums(const std::string& text);
std::string checksums_text(const Checksums& sums);

/// What the SHA256SUMS of `folder` becomes with `sums` in it and without `dropped`. The lines of earlier
/// releases stay while their files do. Lines that cuship did not write stay as they are, at the top.
std::string merged_checksums(const fs::path& folder, Checksums sums, const Checksums& dropped = {});

/// Every name that cuship may have given a file of a release in `folder`.
std::set<std::string> released_names(const fs::path& folder);

}  // namespace cuship::manifest
