#pragma once

// Small questions to programs and folders, for this folder's own use.

#include <string>
#include <vector>

#include "base/process.hpp"

namespace cuship::host {

/// Runs a program that should answer at once. One that cannot start gives a failure whose output says why.
ProcessResult query(const Strings& argv, const Environment& env = {});

/// The existing paths that match an absolute `pattern`, higher version numbers first.
std::vector<fs::path> expand_pattern(const std::string& pattern);

/// False, never an exception, for a path that cannot be examined.
bool is_present(const fs::path& path);

}  // namespace cuship::host
