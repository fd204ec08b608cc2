#pragma once

#include <vector>

#include "base/files.hpp"

namespace cuship::host {

/// Makes each large file of the installation `prefix` a hard link to the same file in one of `others`, where
/// there is one. Each torch brings gigabytes of NVIDIA's libraries, which are the same for every Python.
void share_large_files(const fs::path& prefix, const std::vector<fs::path>& others);

}  // namespace cuship::host
