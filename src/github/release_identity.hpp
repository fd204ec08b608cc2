#pragma once

// Whether the files are what the release will say that they are: of its commit, and of its version.

#include "github/release_page.hpp"

namespace cuship::github {

/// source-differs and, for the release of a tag, no-version, tag-version and what PyPI would refuse. Each
/// variant's acceptances are applied to its own findings.
Findings check_identity(const config::Matrix& matrix, const ReleaseFiles& files, const ReleaseTarget& target);

/// An error if the matrix says what the tag of `version` must be, and `tag` is another.
Findings check_required_tag(const config::Matrix& matrix, const std::string& tag, const std::string& version);

/// tag-version, unless `tag` ends in `version`.
Findings check_tag_ends_in(const std::string& tag, const std::string& version, Severity severity);

/// The tag in lower case, from its first dotted number or else its first number, and up to any plus.
std::string from_version_on(const std::string& tag);

/// Whether Python takes the two for one version, as it does 1.0.0-rc.1 and 1.0rc1. Local parts do not count.
bool is_same_python_version(const std::string& one, const std::string& other);

}  // namespace cuship::github
