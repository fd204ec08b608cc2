#pragma once

// One file's share of an inventory.

#include "audit/scan/inventory.hpp"
#include "base/error.hpp"

namespace cuship::audit {

Finding unreadable_finding(const std::string& path, std::string_view reason, std::string_view fix = {});
/// Throws `error` again unless it is an input error.
Finding unreadable_finding(const std::string& path, const Error& error);

struct ScannedFile {
  InventoryFile file;
  Findings findings;
  bool is_archive = false;
  bool is_closed = false;  ///< It is packed in a way that cuship does not read.

  /// Whether a file that starts with `head` is one that read() wants whole.
  bool is_read_whole(std::string_view head) const;
  void read(std::string_view bytes, const binary::ReadOptions& options);
  /// Reports a file that is in no format that cuship reads, if its name or its start says that it should be.
  void check_other_file(std::string_view start);
};

}  // namespace cuship::audit
