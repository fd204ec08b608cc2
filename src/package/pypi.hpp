#pragma once

// What PyPI would refuse. It gets the wheels only after the GitHub release is out, so this must be known
// before.

#include "base/files.hpp"

namespace cuship::package {

/// pypi-refused and wheel-size. The version is not checked, since a build between two tags often has a local
/// one.
Findings check_for_pypi(const fs::path& wheel);

/// pypi-refused, for a local version.
Findings check_version_for_pypi(const fs::path& wheel);

}  // namespace cuship::package
