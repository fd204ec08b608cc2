#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "archive/entry.hpp"

namespace cuship::archive {

/// An uncompressed GNU tar that is never held whole: any thread can read any part of it.
class TarStream {
 public:
  /// `members` must outlive this.
  TarStream(const Entries& members, std::int64_t timestamp);

  std::uint64_t size() const { return size_; }
  /// The range must lie within the stream.
  void read(std::uint64_t offset, std::span<char> into) const;

 private:
  /// A header and then the file's bytes. Zeros fill the rest, up to the next part.
  struct Part {
    std::uint64_t offset = 0;
    std::string header;
    const Entry* entry = nullptr;
  };

  std::vector<Part> parts_;
  std::uint64_t size_ = 0;
};

}  // namespace cuship::archive
