#include "release/cache_keeper.hpp"

#include <fmt/core.h>

#include <cmath>

#include "release/history.hpp"
#include "release/launcher.hpp"

namespace cuship::release {
namespace {

/// ccache keeps entries in folders named by one hexadecimal digit, beside its statistics.
bool is_cache_entry(const fs::path& file) {
  return file.parent_path().filename().native().size() == 1 && file.filename().native().size() > 20 &&
         !contains(to_text(file.filename()), ".tmp");
}

void count(CacheCounts& counts, CacheResult result) {
  ++(result == CacheResult::hit ? counts.hits
                                : (result == CacheResult::miss ? counts.misses : counts.uncached));
}

std::vector<FileTime> slowest_of(const std::vector<CompileRecord>& records, const plan::Plan& plan) {
  std::vector<FileTime> files;
  for (const CompileRecord& record : records) {
    if (record.result == CacheResult::hit) continue;
    fs::path file = record.folder / to_path(record.source.empty() ? record.output : record.source);
    for (const fs::path& root : {plan.workspace.build(), plan.project.source}) {
      if (file.is_absolute() && is_within(file, root)) file = file.lexically_relative(root);
    }
    files.push_back({to_text(file), record.seconds});
  }
  std::stable_sort(files.begin(), files.end(),
                   [](const auto& a, const auto& b) { return a.seconds > b.seconds; });
  files.resize(std::min<std::size_t>(files.size(), 10));
  return files;
}

}  // namespace

CacheKeeper::CacheKeeper(Session& session, const LauncherSettings& launcher)
    : session_(session), launcher_(launcher) {
  if (launcher.ccache.empty()) return;
  // The cache's own file system gives the time: its clock may be coarser than ours, or another machine's.
  const fs::path marker = launcher.cache_folder / ("start-" + random_token());
  write_file(marker, "");
  start_ = fs::last_write_time(marker);
  fs::remove(marker);
  cleanups_at_start_ = cleanups();
}

std::int64_t CacheKeeper::cleanups() const {
  for (const std::string& line : split(run(ccache_command(launcher_, {"--print-stats"})).output, "\n")) {
    if (line.starts_with("cleanups_performed")) return parse_integer(split(line, "\t").back()).value_or(0);
  }
  return 0;
}

std::vector<CacheEntry> CacheKeeper::entries() const {
  std::vector<CacheEntry> found;
  if (launcher_.ccache.empty()) return found;
  std::error_code gone;  // Another build may be evicting.
  for (fs::recursive_directory_iterator entry(launcher_.cache_folder, gone), end; entry != end;
       entry.increment(gone)) {
    if (!is_cache_entry(entry->path())) continue;
    const std::uint64_t bytes = entry->file_size(gone);
    if (!gone) found.push_back({entry->path(), bytes, entry->last_write_time(gone) >= start_});
  }
  return found;
}

Findings CacheKeeper::judge(const std::vector<CompileRecord>& records, int entries_used,
                            bool had_history) const {
  Findings findings;
  const CacheUse& use = session_.outcome().cache;
  const bool full = cleanups() > cleanups_at_start_;
  // Each compile leaves a result and a list of what it read.
  const bool lost_own = entries_used < 2 * (use.cuda.hits + use.cuda.misses + use.cpp.hits + use.cpp.misses);
  // Dropping old entries is normal. It hurts when the cache cannot hold this build twice.
  if (use.footprint > launcher_.cache_size ||
      (full && (lost_own || use.footprint * 2 > launcher_.cache_size))) {
    findings.push_back(
        {"cache-thrashing", Severity::warning,
         fmt::format("the compiler cache is full at {}, and drops entries that the next build needs",
                     format_size(launcher_.cache_size)),
         fmt::format("give it about {}: free some disk, move CUSHIP_CACHE_DIR, or raise CUSHIP_CACHE_SIZE",
                     format_size(plan::size_cache({.footprints = use.footprint}).bytes))});
  } else if (had_history && !full && use.cuda.hits == 0 && use.cuda.misses > 0 && use.cpp.hits > 0) {
    findings.push_back(
        {"cache-cuda-misses", Severity::note,
         "no CUDA file came from the cache, although C++ files did: a header that they share, a flag or the "
         "architecture list has changed, so a larger cache would not help"});
  }
  std::map<std::string, std::size_t> uncached;
  for (const CompileRecord& record : records) {
    if (record.result == CacheResult::uncached && record.exit_code == 0) ++uncached[record.why_uncached];
  }
  for (const auto& [why, number] : uncached) {
    findings.push_back({"cache-bypassed", Severity::warning,
                        fmt::format("{} of {} compiles could not be cached: {}", number, records.size(), why),
                        why.starts_with("ccache")
                            ? "a ccache newer than " +
                                  to_string(session_.plan().facts.programs.ccache.value().version) +
                                  " may take them"
                            : ""});
  }
  if (std::any_of(records.begin(), records.end(),
                  [](const CompileRecord& record) { return record.remote_failed; })) {
    findings.push_back({"remote-cache", Severity::warning,
                        "the cache's remote storage did not answer, so files were compiled here",
                        "check its URL, and that it is up"});
  }
  return findings;
}

plan::Measurements CacheKeeper::settle(plan::Measurements known) {
  const std::vector<CompileRecord> records = read_records(launcher_.records());
  const bool had_history = known.cache_bytes > 0;
  Outcome& outcome = session_.outcome();
  plan::Measurements fresh;
  for (const CompileRecord& record : records) {
    count(record.cuda ? outcome.cache.cuda : outcome.cache.cpp, record.result);
    if (record.result == CacheResult::hit || record.output.empty()) continue;
    const std::string object =
        to_text((record.folder / to_path(record.output)).lexically_proximate(outcome.plan.workspace.build()));
    plan::CompileCost& cost = known.compiles[object];
    if (record.exit_code == 0) cost = {std::llround(record.seconds * 1000), record.memory};
    cost.memory = std::max(cost.memory, record.memory);  // One that was killed needs at least this.
    fresh.compiles[object] = cost;
  }
  outcome.slowest = slowest_of(records, outcome.plan);

  if (!launcher_.ccache.empty()) {
    int entries_used = 0;
    for (const CacheEntry& entry : entries()) {
      outcome.cache.size += entry.bytes;
      if (!entry.used) continue;
      outcome.cache.footprint += entry.bytes;
      ++entries_used;
    }
    session_.check(judge(records, entries_used, had_history));
    // A shard, or a build that stopped, has seen only a part.
    known.cache_bytes =
        std::max(outcome.cache.footprint, records.size() < known.compiles.size() ? known.cache_bytes : 0);
    session_.run(ccache_command(launcher_, {"--evict-older-than", "7d"}));
  }
  save_measurements(outcome.plan, known);
  return fresh;
}

void CacheKeeper::prune() {
  if (launcher_.ccache.empty()) return;
  std::error_code ignored;
  for (const CacheEntry& entry : entries()) {
    if (!entry.used) fs::remove(entry.file, ignored);
  }
  session_.run(ccache_command(launcher_, {"--cleanup"}));  // Counts the entries again.
  session_.outcome().cache.size = session_.outcome().cache.footprint;
}

}  // namespace cuship::release
