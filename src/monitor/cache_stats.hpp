#pragma once

// The compiler cache around one build: what it used, what that cost, and what to drop.

#include <cstdint>
#include <vector>

#include "launcher/settings.hpp"
#include "monitor/causes.hpp"
#include "monitor/heavy_header.hpp"
#include "monitor/timeline.hpp"
#include "plan/compile_plan.hpp"

namespace cuship::monitor {

struct FileTime {
  std::string file;  ///< Relative to the source folder, where it lies in it.
  double seconds = 0;
};

/// Pairs of a file and an architecture, by where their PTX came from.
struct DeviceCounts {
  int reused = 0;
  int compiled = 0;
};

struct CacheUse {
  plan::CacheCounts cuda;
  plan::CacheCounts cpp;
  DeviceCounts device;
  std::vector<Recompiled> recompiled;
  std::uint64_t footprint = 0;  ///< Bytes of the entries that this build used.
  std::uint64_t size = 0;       ///< Bytes that the cache holds now.
};

/// The time from which on an entry counts as used by this build.
fs::file_time_type start_of_use(const launcher::LauncherSettings& launcher);

/// What all builds have got from `store` since it was last cleared, and its size.
CacheUse total_use(const cache::LocalStore& store);

struct CompileStats {
  CacheUse cache;
  std::vector<FileTime> slowest;  ///< Up to ten of the files that were really compiled, slowest first.
  std::optional<HeavyHeader> heavy_header;
  std::vector<TimedCompile> compiles;
  plan::Measurements fresh;  ///< Of the files that were really compiled.
  Findings findings;         ///< What kept the cache from helping.
};

/// Adds up the launcher's records, saves the measurements for the next build, and evicts what does not fit.
/// `known` are earlier measurements, which stay for files that were not compiled now.
CompileStats record_stats(const plan::CompilePlan& plan, const launcher::LauncherSettings& launcher,
                          const std::vector<launcher::CompileRecord>& records, plan::Measurements known);

struct Pruned {
  std::uint64_t size = 0;  ///< The bytes that are left.
  Findings findings;
};

/// Drops the entries of the plan's cache that have not been used since `time`.
Pruned prune_cache(const plan::CompilePlan& plan, fs::file_time_type time);

}  // namespace cuship::monitor
