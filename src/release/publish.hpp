#pragma once

#include "release/package.hpp"
#include "release/session.hpp"

namespace cuship::release {

/// Moves the archives to `folder`, and writes the manifest, the list of bundled libraries and SHA256SUMS
/// beside them. `changed` are the files that differed from the commit when the build began.
void publish(Session& session, const Package& package, const fs::path& folder, const Strings& changed);

}  // namespace cuship::release
