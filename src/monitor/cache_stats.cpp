#include "monitor/cache_stats.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/redaction.hpp"
#include "monitor/compile_names.hpp"
#include "probe/history.hpp"

namespace cuship::monitor {
namespace {

void count(plan::CacheCounts& counts, launcher::CacheResult result) {
  ++(result == launcher::CacheResult::hit
         ? counts.hits
         : (result == launcher::CacheResult::miss ? counts.misses : counts.uncached));
}

std::vector<FileTime> slowest_of(const std::vector<launcher::CompileRecord>& records,
                                 const plan::CompilePlan& plan) {
  std::vector<FileTime> files;
  for (const launcher::CompileRecord& record : records) {
    if (record.result == launcher::CacheResult::hit) continue;
    files.push_back({source_name(plan, record), record.seconds});
  }
  std::stable_sort(files.begin(), files.end(),
                   [](const auto& a, const auto& b) { return a.seconds > b.seconds; });
  files.resize(std::min<std::size_t>(files.size(), 10));
  return files;
}

/// Reports a cache that is too small for this build, or that had nothing for its CUDA files.
Findings check_cache_size(const CacheUse& use, std::uint64_t limit, bool was_full, bool had_history) {
  Findings findings;
  // Dropping old entries is normal. It hurts when the cache cannot hold this build twice.
  if (use.footprint > limit || (was_full && use.footprint * 2 > limit)) {
    findings.push_back(
        {"cache-thrashing",
         fmt::format("the compiler cache is full at {}, and drops entries that the next build needs",
                     format_size(limit)),
         fmt::format("give it about {}: free some disk, move CUSHIP_CACHE_DIR, or raise CUSHIP_CACHE_SIZE",
                     format_size(plan::size_cache({.footprints = use.footprint}).bytes))});
  } else if (had_history && !was_full && use.cuda.hits == 0 && use.device.reused == 0 &&
             use.cuda.misses > 1 && use.cpp.hits > 0) {
    findings.push_back({"cache-cuda-misses",
                        "no CUDA file came from the cache, although C++ files did; it is not full, so a "
                        "larger one would not help"});
  }
  return findings;
}

Findings check_uncached(const launcher::LauncherSettings& launcher,
                        const std::vector<launcher::CompileRecord>& records) {
  std::map<std::pair<std::string, bool>, std::size_t> uncached;
  for (const launcher::CompileRecord& record : records) {
    if (record.result != launcher::CacheResult::uncached || record.exit_code != 0) continue;
    const bool wants_ccache = launcher.ccache.empty() &&
                              compiler::suits_ccache(compiler::read_compile_line(record.argv)) &&
                              compiler::uncacheable_option(record.argv, compiler::Driver::gcc_like);
    ++uncached[{record.uncacheable_reason.value_or(""), wants_ccache}];
  }
  Findings findings;
  for (const auto& [cause, number] : uncached) {
    const auto& [reason, wants_ccache] = cause;
    findings.push_back(
        {"cache-bypassed",
         fmt::format("{} of {} compiles could not be cached: {}", number, records.size(),
                     without_secret(reason)),
         wants_ccache ? "install ccache, or build with --install-toolkit; cuship hands such compiles to it"
                      : ""});
  }
  return findings;
}

Findings check_fingerprints(const std::vector<launcher::CompileRecord>& records) {
  std::map<std::string, std::size_t> reasons;
  for (const launcher::CompileRecord& record : records) {
    if (record.device.no_fingerprint_reason) ++reasons[*record.device.no_fingerprint_reason];
  }
  Findings findings;
  for (const auto& [reason, number] : reasons) {
    findings.push_back(
        {"no-fingerprint",
         fmt::format("the kernels of {} have no fingerprint, so only the same text can reuse them: {}",
                     count_of(number, "file"), reason)});
  }
  return findings;
}

Findings check_store(const cache::StoreSettings& store) {
  const std::optional<std::string> what = cache::noted_fault(store);
  if (!what) return {};
  return {{"cache-failed",
           "the compiler cache failed, and the build went on without that part of it: " + *what,
           "check its folder's permissions and free space; `cuship cache clear` empties it",
           {to_text(store.folder)}}};
}

/// Pairs each running total's name with its place in `use`.
std::map<std::string, int*> totals_in(CacheUse& use) {
  return {{"cuda-hits", &use.cuda.hits},          {"cuda-misses", &use.cuda.misses},
          {"cuda-uncached", &use.cuda.uncached},  {"cpp-hits", &use.cpp.hits},
          {"cpp-misses", &use.cpp.misses},        {"cpp-uncached", &use.cpp.uncached},
          {"kernels-reused", &use.device.reused}, {"kernels-compiled", &use.device.compiled}};
}

/// Measures what the build used, adds it to the totals, and evicts. Returns whether anything had to go.
bool account_and_evict(const cache::StoreSettings& settings, CacheUse& use) {
  const cache::LocalStore store(settings.folder);
  for (const std::string& name : cache::entries_used(settings))
    use.footprint += file_state(to_text(store.file_of(name))).size;
  bool was_full = false;
  try {
    cache::Counts counts;
    for (const auto& [name, total] : totals_in(use)) counts[name] = *total;
    was_full = store.keep_within(settings.size);
    store.add_counts(counts);
  } catch (const std::exception& problem) {
    cache::note_fault(settings, problem.what());
  }
  use.size = store.size();
  return was_full;
}

/// Notes what a compile that really ran has cost.
void measure(plan::CompileCost& cost, const launcher::CompileRecord& record) {
  // Kernels that were reused now may have to be compiled next time, and a compile that was killed needs more.
  const auto compiled = static_cast<double>(record.device.compiled.size());
  const bool is_part = record.archs_of_others > 0 && compiled > 0;
  if (record.exit_code == 0 && std::ssize(record.device.reused) <= (is_part ? record.archs_of_others : 0))
    cost = {};
  // A shard that has some of a file's architectures takes the others to be like its own.
  const double seconds = record.seconds * (is_part ? 1 + record.archs_of_others / compiled : 1);
  if (record.exit_code == 0)
    cost.milliseconds = std::max<std::int64_t>(cost.milliseconds, std::llround(seconds * 1000));
  cost.memory = std::max(cost.memory, record.memory);
  cost.cuda = record.cuda;
}

}  // namespace

fs::file_time_type start_of_use(const launcher::LauncherSettings& launcher) {
  try {
    return launcher.store ? cache::LocalStore(launcher.store->folder).now() : fs::file_time_type::min();
  } catch (const std::exception&) {
    return fs::file_time_type::min();  // Nothing is pruned from a store that cannot be written.
  }
}

CacheUse total_use(const cache::LocalStore& store) {
  CacheUse use{.size = store.size_on_disk()};
  cache::Counts counts = store.counts();
  for (const auto& [name, total] : totals_in(use)) *total = static_cast<int>(counts[name]);
  return use;
}

CompileStats record_stats(const plan::CompilePlan& plan, const launcher::LauncherSettings& launcher,
                          const std::vector<launcher::CompileRecord>& records, plan::Measurements known) {
  CompileStats stats{.slowest = slowest_of(records, plan),
                     .heavy_header = find_heavy_header(plan, launcher, records)};
  for (const launcher::CompileRecord& record : records) {
    count(record.cuda ? stats.cache.cuda : stats.cache.cpp, record.result);
    stats.cache.device.reused += static_cast<int>(record.device.reused.size());
    stats.cache.device.compiled += static_cast<int>(record.device.compiled.size());
    // The builds for later Pythons reuse the kernels, so their times say nothing of a cold build.
    if (record.result == launcher::CacheResult::hit || record.output.empty() || record.python_index > 0)
      continue;
    const std::string object = object_name(plan, record);
    measure(known.compiles[object], record);
    known.compiles[object].source = source_name(plan, record);
    stats.fresh.compiles[object] = known.compiles[object];
  }
  stats.cache.recompiled = explain_compiles(plan, launcher, records);
  stats.compiles = timed_compiles(plan, records, stats.cache.recompiled);

  if (launcher.store) {
    const bool was_full = account_and_evict(*launcher.store, stats.cache);
    // A compile that fails is a miss too, and says nothing of the cache.
    const bool all_compiled = std::ranges::none_of(records, &launcher::CompileRecord::exit_code);
    stats.findings =
        check_cache_size(stats.cache, launcher.store->size, was_full, known.cache_bytes > 0 && all_compiled);
    append(stats.findings, check_uncached(launcher, records));
    append(stats.findings, check_fingerprints(records));
    append(stats.findings, check_store(*launcher.store));
    // A shard, or a build that stopped, has used only a part of the variant's entries.
    known.cache_bytes =
        std::max(stats.cache.footprint, records.size() < known.compiles.size() ? known.cache_bytes : 0);
  }
  // A cache that cannot be written has had its one warning.
  const Findings unsaved = probe::save_measurements(plan, known);
  if (!has(stats.findings, "cache-failed", &Finding::rule) && !has(plan.findings, "no-cache", &Finding::rule))
    append(stats.findings, unsaved);
  return stats;
}

Pruned prune_cache(const plan::CompilePlan& plan, fs::file_time_type time) {
  const cache::LocalStore store(plan.cache.value().folder);
  Pruned pruned;
  try {
    store.drop_unused_since(time);
  } catch (const std::exception& problem) {
    pruned.findings = {{"cache-failed",
                        std::string("the cache's unused entries could not be dropped: ") + problem.what(),
                        "check the cache folder's permissions"}};
  }
  pruned.size = store.size();
  return pruned;
}

}  // namespace cuship::monitor
