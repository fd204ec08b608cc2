#pragma once

// The planner: a pure function from a variant and probed facts to everything that a build will do.

#include <optional>
#include <string>
#include <vector>

#include "plan/artifact.hpp"
#include "plan/compile_plan.hpp"
#include "plan/shard.hpp"

namespace cuship::plan {

/// What the command line chooses.
struct Options {
  fs::path out = "dist";
  std::optional<fs::path> work_parent;  ///< Absolute. In place of the cache folder's `work`.
  std::optional<Shard> shard;           ///< Compile this share into the cache, and make no release.
  bool for_audit = false;               ///< It is only configured, in a workspace apart from the builds'.
  bool is_scratch = false;  ///< The workspace goes with this run, so no message may point into it.
  /// Counts the workspaces that were passed over, because a killed build or another user has left them.
  int generation = 0;
};

// The two files that all the releases in an output folder share.
inline constexpr const char* checksums_name = "SHA256SUMS";
inline constexpr const char* release_lock_name = ".SHA256SUMS.lock";

// What follows a release's stem in the names of its manifest and of its list of bundled libraries.
inline constexpr const char* manifest_suffix = ".manifest.json";
inline constexpr const char* sbom_suffix = ".cdx.json";

/// The files that describe a release, beside its artifacts.
struct ReleaseFiles {
  std::optional<fs::path> sbom;
  fs::path manifest;
  fs::path checksums;
  fs::path checksums_lock;
};

/// The plan of a release, or of a shard of one.
struct Plan : CompilePlan {
  Options options;
  std::string stem;               ///< PROJECT-VERSION-VARIANT, or what `archive-name` gives.
  std::optional<Step> configure;  ///< Only a CMake build has one.

  std::string source_date;                    ///< The user's SOURCE_DATE_EPOCH, which dates archive members.
  std::vector<Artifact> artifacts;            ///< The first is the archive, or else the wheels or the shard.
  std::optional<ReleaseFiles> release_files;  ///< A shard has none.

  /// The first artifact of the whole release, and then that of each part.
  std::vector<const Artifact*> leads() const;
  /// Those of the parts alone.
  std::vector<const Artifact*> part_leads() const;
};

Workspace workspace_for(const config::Project& project, const config::Variant& variant, const Facts& facts,
                        const Options& options);

Plan make_plan(const config::Project& project, const config::Variant& variant, const Facts& facts,
               const Options& options = {});

/// The configure, compile and install steps in order, as they run with this many jobs.
std::vector<Step> steps_of(const Plan& plan, int jobs);

/// The compile step of a CMake build, for chosen Ninja targets.
Step ninja_step(const Plan& plan, const Strings& targets);

/// For a plan whose facts have a `preset_error`. `plan` warns, and `build` stops.
Finding unreadable_preset(const Plan& plan, Severity severity);

}  // namespace cuship::plan
