#pragma once

// Files that a scan cannot read, and that may not be passed over as mere data.

#include <optional>
#include <string>
#include <string_view>

namespace cuship::audit {

struct ScanDoubt {
  std::string reason;
  std::string fix;
};

/// Why a file that is neither a binary nor an archive that we read should have been one, going by its name.
std::optional<ScanDoubt> doubt_about(std::string_view file_name, std::string_view head);

}  // namespace cuship::audit
