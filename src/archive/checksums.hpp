#pragma once

#include <vector>

#include "archive/writer.hpp"

namespace cuship::archive {

/// Records `files`, which lie in `folder`, in its SHA256SUMS as `sha256sum -c` reads it. Lines for other
/// files stay for as long as those exist. Safe against other processes that do the same.
void update_checksums(const fs::path& folder, const std::vector<Written>& files);

}  // namespace cuship::archive
