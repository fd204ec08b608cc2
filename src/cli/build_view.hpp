#pragma once

// The summary of a build, for people.

#include "release/outcome.hpp"

namespace cuship::cli {

/// Rows for columns(): the hits, and why files were compiled. Empty if nothing went through a cache.
std::vector<Strings> cache_rows(const monitor::CacheUse& use, const std::optional<plan::CachePlan>& cache,
                                bool verbose);

/// A few lines on the files, the GPUs, the time and the cache. `verbose` adds the audit's tables.
std::string outcome_text(const release::Outcome& outcome, bool verbose);

}  // namespace cuship::cli
