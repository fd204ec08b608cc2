#pragma once

#include <memory>
#include <string_view>

#include "base/files.hpp"

namespace cuship::archive {

/// A file that takes its name only on commit(), and otherwise leaves nothing. On Linux it has no name until
/// then, so that even a kill leaves nothing. Failures throw std::system_error.
class PendingFile {
 public:
  /// The folder of `destination` must exist.
  explicit PendingFile(const fs::path& destination);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  void write(std::string_view bytes);
  /// Ends the writing, flushes it to the disk, and returns a path that the bytes can be read from until
  /// commit().
  fs::path finish();
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cuship::archive
