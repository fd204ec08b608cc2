#pragma once

#include "base/json.hpp"
#include "release/outcome.hpp"

namespace cuship::release {

/// Seconds, by phase.
Json phases_json(const std::vector<PhaseTime>& phases);
/// {"hits", "misses", "uncached"}
Json cache_counts_json(const CacheCounts& counts);

/// One variant of `plan --json`.
Json plan_json(const plan::Plan& plan);
/// One variant of `build --json`.
Json outcome_json(const Outcome& outcome);

}  // namespace cuship::release
