#pragma once

// Files that a scan cannot read, and that may not be passed over as mere data.

#include <optional>
#include <string>
#include <string_view>

namespace cuship::audit {

struct UnreadableReason {
  std::string reason;
  std::string fix;
  bool is_closed = false;  ///< The file may be whole, and is packed in a way that cuship does not read.
};

/// Why a file that is neither a binary nor an archive that we read should have been one, going by its name
/// and its first bytes. `unpacked` are those of what it holds, if it is compressed.
std::optional<UnreadableReason> unreadable_reason(std::string_view file_name, std::string_view head,
                                                  std::string_view unpacked);

/// Such a file has the headers of the binary that it describes, and none of its code.
inline bool holds_debug_symbols(std::string_view name) {
  return name.ends_with(".debug") || name.ends_with(".pdb");
}

}  // namespace cuship::audit
