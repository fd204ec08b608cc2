#pragma once

// `cuship pack --gpus`

#include "archive/entry.hpp"
#include "audit/scan/scan.hpp"

namespace cuship::cli {

/// Thins the binaries of `folder` into `scratch`, and makes `entries` take them from there. Returns warnings
/// and notes. Throws if a file is damaged, or if one of the GPUs could run nothing.
Findings thin_entries(archive::Entries& entries, const fs::path& folder, const std::vector<int>& gpus,
                      const fs::path& scratch, audit::ScanOptions options);

}  // namespace cuship::cli
