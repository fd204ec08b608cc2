#pragma once

#include "host/machine.hpp"

namespace cuship::host {

/// What /proc and the cgroup files under `root` leave to a process that may run on `processors`. Versions 1
/// and 2 are both read, and the tightest limit of the group and its ancestors holds.
Resources linux_resources(const fs::path& root, int processors);

}  // namespace cuship::host
