#pragma once

// How `build`, `exec` and `reproduce` show a running build and its outcome.

#include <string>

#include "release/outcome.hpp"

namespace cuship::cli {

/// A live line on a terminal, and plain lines elsewhere. `verbose` passes on all that the tools print.
Observer console_observer(const std::string& variant, bool verbose);

/// The hit rates, and the files that were compiled, by cause. None if there was no cache or no compile.
std::vector<Strings> cache_rows(const monitor::CacheUse& use, const std::optional<plan::CachePlan>& cache);

/// Coverage, time by phase, the cache, and the files written.
std::string outcome_text(const release::Outcome& outcome, bool verbose);

}  // namespace cuship::cli
