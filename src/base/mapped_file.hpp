#pragma once

#include <string_view>

#include "base/files.hpp"

namespace cuship {

/// A file's bytes, read-only and off the heap. Each platform has its own source file.
class MappedFile {
 public:
  /// Throws an input error if `path` cannot be opened or is not a regular file. It may be empty.
  explicit MappedFile(const fs::path& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  std::string_view bytes() const { return bytes_; }
  /// Stops counting the pages that have been read as this process's. They stay readable, and in the system's
  /// cache. It is safe from any thread.
  void release_pages() const;

 private:
  std::string_view bytes_;
};

}  // namespace cuship
