#pragma once

#include <cstdint>
#include <vector>

#include "audit/scan/inventory.hpp"
#include "base/files.hpp"

namespace cuship::audit {

/// The limits hold for each folder, and for each archive with those inside it.
struct ScanOptions {
  binary::Depth depth = binary::Depth::automatic;
  int threads = 0;                                             ///< 0: one for each core, up to 8.
  std::uint64_t max_unpacked_bytes = std::uint64_t{64} << 30;  ///< Of everything read out of archives.
  std::uint64_t max_entries = 1'000'000;
  int max_nesting = 4;         ///< A .conda package takes 2.
  bool inner_names = false;    ///< A folder's files are named without the folder's own path.
  bool count_kernels = false;  ///< As in binary::ReadOptions.
  bool marks = false;          ///< Likewise.
  bool sha256 = false;
};

/// Reads files, folders and archives, which it knows by content.
/// Links inside them are listed, not followed.
/// Large archive members go through a temporary file, so the heap stays small.
///
/// Throws an input error if one of `paths` is missing, is a file of no known format, is itself cut short or
/// corrupt, or passes a limit. Damage to a file inside a folder or archive is a finding.
Inventory scan(const std::vector<fs::path>& paths, const ScanOptions& options = {});

}  // namespace cuship::audit
