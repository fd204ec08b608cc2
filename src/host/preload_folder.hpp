#pragma once

#include "base/files.hpp"

namespace cuship::host {

/// The folder for the libraries that cuship preloads, which need not exist yet. A program that inherits
/// LD_PRELOAD may belong to another user, or may outlive the build, and its loader complains if a library is
/// missing. So this is a folder that anyone can reach, and that stays: /tmp/cuship-UID where possible.
/// Nothing if no place will do, and on Windows.
std::optional<fs::path> preload_folder();

/// Whether `folder` is a real folder of this user's, in which nobody else can put files.
bool is_private_folder(const fs::path& folder);

}  // namespace cuship::host
