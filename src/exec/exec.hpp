#pragma once

// `cuship exec`: the cache, the job count and a pin around a build of the user's own, where it stands.

#include <optional>

#include "base/process.hpp"
#include "config/matrix.hpp"
#include "monitor/cache_stats.hpp"

namespace cuship::exec {

struct ExecOutcome {
  /// How the command ended. If it succeeded and a finding is an error, the status is that of a failed check.
  ProcessResult ending;
  int jobs = 1;
  std::optional<plan::CachePlan> cache_plan;
  monitor::CacheUse cache;
  Findings findings;
  monitor::Timeline timeline;
};

/// Runs `argv` in the current folder, with this process's streams. The rest is as plan::make_exec_plan()
/// takes it. Throws only before the command has started.
ExecOutcome run_command(config::Variant variant, const Strings& argv, bool gives_jobs);

}  // namespace cuship::exec
