#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "archive/entry.hpp"
#include "archive/format.hpp"
#include "base/finding.hpp"

namespace cuship::archive {

/// 1980-01-01 00:00 UTC, the earliest time that a zip can hold.
inline constexpr std::int64_t default_timestamp = 315'532'800;

/// The time that a value of SOURCE_DATE_EPOCH gives; the default if it is empty. Throws an input error.
std::int64_t parse_source_date(const std::string& text);

struct WriteOptions {
  int threads = 1;
  std::string prefix;  ///< A folder that every member goes under.
  Effort effort = Effort::normal;
  std::int64_t timestamp = default_timestamp;  ///< Of every member, in seconds since 1970.
  bool verify = false;  ///< Reads each archive back, before any replaces an earlier file.
  bool hash = true;     ///< False leaves Written::sha256 empty, which saves about 6% of the time.
  /// A zip gets no data descriptors, which PyPI refuses. Each member then waits in memory until it is packed.
  bool sizes_first = false;
  /// The share of the whole call that is done, from 0 to 1. Called from any thread, one at a time.
  std::function<void(double fraction)> on_progress;
};

struct Written {
  fs::path path;
  std::uint64_t bytes = 0;
  std::string sha256;
  Findings findings;  ///< Warnings about how it was written.
};

/// Writes one archive for each of `outputs`, in the format of its extension, and creates missing folders.
/// The bytes depend on neither the thread count nor the order of `entries`. No file appears until all are
/// complete; after a failure or a kill, earlier files of these names are whole.
std::vector<Written> write_archives(const Entries& entries, const std::vector<fs::path>& outputs,
                                    const WriteOptions& options = {});

}  // namespace cuship::archive
