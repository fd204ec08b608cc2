#pragma once

// The digests of files' contents, remembered between runs by each file's identity, size and times. So a
// toolkit is hashed once on a machine, and a fresh checkout's headers once for the whole build.
//
// The table is one file of fixed size, which any number of processes read and write without a lock. Each cell
// has a checksum, so one that is torn or damaged counts as empty.

#include <fstream>
#include <mutex>

#include "base/system.hpp"

namespace cuship::cache {

/// Several threads may share one.
class Digests {
 public:
  /// If `table` cannot be opened, nothing is remembered.
  explicit Digests(const fs::path& table);

  /// 32 hexadecimal digits. Empty if `file` is not a regular file that can be read.
  std::string of(const fs::path& file);
  /// The same for a file whose state the caller has just taken. Empty also if the file has changed since.
  std::string of(const std::string& file, const FileState& state);

 private:
  std::filebuf table_;
  std::mutex mutex_;
};

}  // namespace cuship::cache
