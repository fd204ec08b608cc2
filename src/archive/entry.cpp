#include "archive/entry.hpp"

#include <algorithm>

namespace cuship::archive {

std::string_view to_string(EntryType type) {
  switch (type) {
    case EntryType::file:
      return "file";
    case EntryType::folder:
      return "folder";
    case EntryType::link:
      return "link";
    case EntryType::hard_link:
      return "hard-link";
    case EntryType::other:
      break;
  }
  return "other";
}

std::string folder_of(std::string_view name) {
  const auto slash = name.rfind('/');
  return std::string(slash == std::string_view::npos ? "" : name.substr(0, slash));
}

std::string leaf_of(std::string_view name) { return std::string(name.substr(name.rfind('/') + 1)); }

std::string name_in(std::string_view folder, std::string_view leaf) {
  return folder.empty() ? std::string(leaf) : std::string(folder) + "/" + std::string(leaf);
}

void sort_by_name(Entries& entries) {
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Entry& a, const Entry& b) { return a.name < b.name; });
}

std::uint64_t total_size(const Entries& entries) {
  std::uint64_t total = 0;
  for (const Entry& entry : entries) total += entry.size;
  return total;
}

}  // namespace cuship::archive
