#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace cuship::archive {

/// Hard links and `other` (devices, pipes) are only ever read.
enum class EntryType { file, folder, link, hard_link, other };

/// One member of an archive, as a plain value.
struct Entry {
  std::string name;  ///< UTF-8 and relative, with forward slashes and none at the end.
  EntryType type = EntryType::file;
  std::uint32_t mode = 0644;
  std::uint64_t size = 0;  ///< Of a file; 0 for the rest.
  std::string target;      ///< A link's text, or the name of the member that a hard link repeats.

  fs::path source;                             ///< Where a file to be packed has its bytes.
  std::optional<fs::file_time_type> modified;  ///< If set, packing fails unless `source` still has this time.
};

using Entries = std::vector<Entry>;

/// "file", "folder", "link", "hard-link" or "other"
std::string_view to_string(EntryType type);

/// "lib/x" gives "lib" and "x"; "x" gives "" and "x".
std::string folder_of(std::string_view name);
std::string leaf_of(std::string_view name);
/// "lib" and "x" give "lib/x"; "" and "x" give "x".
std::string name_in(std::string_view folder, std::string_view leaf);

void sort_by_name(Entries& entries);
std::uint64_t total_size(const Entries& entries);

}  // namespace cuship::archive
