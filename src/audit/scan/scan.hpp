#pragma once

#include <cstdint>
#include <functional>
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
  /// Says whether to read a folder's file of this name. Unset: all are read.
  std::function<bool(const std::string& name)> keep;
  /// An archive of a kind that cuship does not read, and a file of debug symbols, count as mere data.
  bool only_damage = false;
  /// Called for each binary while its bytes are at hand, from any thread, with the threads that it may use.
  std::function<void(const InventoryFile&, std::string_view bytes, int threads)> on_binary;
};

/// Reads files, folders and archives, which it knows by content.
/// Links inside them are listed, not followed.
/// Large archive members go through a temporary file, so the heap stays small, and few of a large file's
/// pages are held at a time.
///
/// Throws an input error if one of `paths` is missing, is a file of no known format, is itself cut short or
/// corrupt, or passes a limit. Damage to a file inside a folder or archive is a finding.
Inventory scan(const std::vector<fs::path>& paths, const ScanOptions& options = {});

}  // namespace cuship::audit
