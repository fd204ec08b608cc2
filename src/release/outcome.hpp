#pragma once

// What a build did, as plain data for the summary, the JSON and the manifest.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "archive/writer.hpp"
#include "audit/report.hpp"
#include "base/error.hpp"
#include "plan/plan.hpp"

namespace cuship::release {

struct PhaseTime {
  std::string name;
  double seconds = 0;
};

struct CacheCounts {
  int hits = 0;
  int misses = 0;
  int uncached = 0;  ///< Compiled without asking the cache, or refused by it.
};

struct FileTime {
  std::string file;  ///< Relative to the source folder, where it lies in it.
  double seconds = 0;
};

struct CacheUse {
  CacheCounts cuda;
  CacheCounts cpp;
  std::uint64_t footprint = 0;  ///< Bytes of the entries that this build used.
  std::uint64_t size = 0;       ///< Bytes that the cache holds now.
};

struct Outcome {
  plan::Plan plan;
  std::optional<Failure> failure;      ///< Set if the build stopped; `findings` then ends with why.
  std::optional<audit::Report> audit;  ///< Of the staged files or, if the build stopped sooner, of the list.
  std::vector<PhaseTime> phases;
  CacheUse cache;
  std::vector<FileTime> slowest;  ///< Up to ten of the files that were really compiled, slowest first.
  std::vector<archive::Written> archives;
  std::optional<fs::path> manifest;
  std::optional<fs::path> sbom;
  std::optional<fs::path> shard_file;
  Findings findings;  ///< Everything that was reported, accepted findings included.
};

}  // namespace cuship::release
