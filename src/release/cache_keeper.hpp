#pragma once

// The compiler cache around one build: what it used, what that cost, and what to drop.

#include <cstdint>
#include <vector>

#include "release/launcher_files.hpp"
#include "release/session.hpp"

namespace cuship::release {

struct CacheEntry {
  fs::path file;
  std::uint64_t bytes = 0;
  bool used = false;  ///< Written or read by this build.
};

class CacheKeeper {
 public:
  /// Entries count as used from now on.
  CacheKeeper(Session& session, const LauncherSettings& launcher);

  std::vector<CacheEntry> entries() const;

  /// Fills in the outcome's cache counts and slowest files, warns of what kept the cache from helping, evicts
  /// old entries, and saves the measurements, which it returns for the files that were compiled now.
  /// `known` are earlier measurements, which stay for files that were not.
  plan::Measurements settle(plan::Measurements known);

  /// Drops every entry that this build did not use.
  void prune();

 private:
  std::int64_t cleanups() const;
  Findings judge(const std::vector<CompileRecord>& records, int entries_used, bool had_history) const;

  Session& session_;
  const LauncherSettings& launcher_;
  fs::file_time_type start_;
  std::int64_t cleanups_at_start_ = 0;
};

}  // namespace cuship::release
