#pragma once

// What PyPI would refuse. It gets the files only after the GitHub release is out, so this must be known
// before.

#include "base/files.hpp"
#include "base/finding.hpp"

namespace cuship::package {

/// pypi-refused and wheel-size, for a wheel or an sdist. A build between two tags often has a local version,
/// so that counts only with `is_release`.
Findings check_for_pypi(const fs::path& file, bool is_release);

}  // namespace cuship::package
