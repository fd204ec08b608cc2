#pragma once

// `cuship exec`: the cache, the job count and a pin around a build of the user's own, where it stands.

#include <optional>

#include "base/process.hpp"
#include "build/cache_stats.hpp"
#include "config/matrix.hpp"

namespace cuship::release {

struct ExecOutcome {
  /// The command's. If that succeeded and a finding is an error, it is a failed check's instead.
  ProcessResult ending;
  int jobs = 1;
  std::optional<plan::CachePlan> cache_plan;
  build::CacheUse cache;
  Findings findings;
};

/// Runs `argv` in the current folder, with this process's streams. The rest is as plan::make_exec_plan()
/// takes it. Throws only before the command has started.
ExecOutcome exec(config::Variant variant, const Strings& argv, bool gives_jobs);

}  // namespace cuship::release
