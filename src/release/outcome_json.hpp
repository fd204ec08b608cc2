#pragma once

#include "base/json.hpp"
#include "release/outcome.hpp"

namespace cuship::release {

/// One variant of `build --json`.
Json outcome_json(const Outcome& outcome);

/// The fields of it that the report of `exec` has too.
Json cache_use_json(const monitor::CacheUse& use);

}  // namespace cuship::release
