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

 private:
  std::string_view bytes_;
};

}  // namespace cuship
