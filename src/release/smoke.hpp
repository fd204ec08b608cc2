#pragma once

#include "release/package.hpp"
#include "release/session.hpp"

namespace cuship::release {

/// Unpacks the first archive, and its companion, far from the build, and runs the variant's smoke command
/// there with none of the build's environment. A failure is a failed check.
void run_smoke_command(Session& session, const Package& package);

}  // namespace cuship::release
