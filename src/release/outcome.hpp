#pragma once

// What a build did, as plain data for the summary and the JSON.

#include <optional>
#include <vector>

#include "archive/writer.hpp"
#include "audit/report.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "manifest/manifest.hpp"
#include "monitor/cache_stats.hpp"
#include "plan/plan.hpp"

namespace cuship::release {

struct Outcome {
  plan::Plan plan;
  std::optional<Failure> failure;      ///< Set if the build stopped; `findings` then ends with why.
  int jobs = plan.parallelism.jobs;    ///< As the compile ended.
  std::optional<audit::Report> audit;  ///< Of the staged files or, if the build stopped sooner, of the list.
  std::vector<PhaseTime> phases;
  monitor::CacheUse cache;
  fs::file_time_type started;  ///< An entry of the cache that is no older has been used by this build.
  std::vector<monitor::FileTime> slowest;
  std::optional<monitor::HeavyHeader> heavy_header;
  monitor::Timeline timeline;
  std::vector<archive::Written> archives;
  std::vector<archive::HashedEntry> staged;    ///< Only if BuildOptions asks for it.
  std::optional<manifest::Manifest> manifest;  ///< Set once the release has been written.
  std::optional<fs::path> shard_file;
  Findings findings;  ///< Everything that was reported, accepted findings included.

  // Where the release's other files were written, if they were.
  std::optional<fs::path> manifest_file() const {
    return manifest ? std::optional(plan.release_files.value().manifest) : std::nullopt;
  }
  Strings attachment_files() const {
    Strings files;
    for (const manifest::Asset& asset : manifest ? manifest->attachments : std::vector<manifest::Asset>{})
      files.push_back(to_text(plan.options.out / to_path(asset.name)));
    return files;
  }
  std::optional<fs::path> sbom_file() const {
    return manifest ? plan.release_files.value().sbom : std::nullopt;
  }
};

}  // namespace cuship::release
