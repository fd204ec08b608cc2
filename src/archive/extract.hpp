#pragma once

#include <string>
#include <vector>

#include "archive/reader.hpp"

namespace cuship::archive {

struct HashedEntry {
  Entry entry;
  std::string sha256;  ///< Of a file; empty for the rest.
};

/// Every member, sorted by name; of two with one name, the later. A hard link is given as the file that it
/// repeats.
std::vector<HashedEntry> list_archive(const fs::path& file, const Limits& limits = {});

/// Unpacks into `folder`, which must be empty or absent; a .conda gives the files of its inner archives.
/// Nothing is written outside the folder and no link leads out of it: a member that tries is an input error.
/// Devices, pipes and dangling links are not made. Where the system has no links, one to a file is a copy.
/// Returns the members, sorted by name.
Entries extract_archive(const fs::path& file, const fs::path& folder, const Limits& limits = {});

}  // namespace cuship::archive
