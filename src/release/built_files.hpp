#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "binary/binary.hpp"

namespace cuship::release {

struct BuiltFile {
  fs::path path;
  std::string folder;  ///< Where it belongs in a release: bin or lib.
  binary::Binary contents;
};

/// The programs, shared libraries and fatbins that a build left under `build`, with their links, whose names
/// match `pattern`. If there are none, the static libraries that match. Copies of one file count once.
std::vector<BuiltFile> find_built_files(const fs::path& build, const std::string& pattern);

}  // namespace cuship::release
