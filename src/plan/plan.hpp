#pragma once

// The planner: a pure function from a variant and probed facts to everything that a build will do.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "config/matrix.hpp"
#include "plan/artifact.hpp"
#include "plan/facts.hpp"
#include "plan/pins.hpp"
#include "plan/shard.hpp"
#include "plan/workspace.hpp"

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

/// It is not ccache/ itself: when the cache folder is ~/.cache, that is where the user's own ccache lives.
inline fs::path store_folder(const fs::path& cache_folder) { return cache_folder / "ccache" / "cuship"; }

/// How long a workspace lasts once no build uses it, and how long a build counts towards the size of the
/// cache.
inline constexpr std::chrono::days unused_lifetime{7};

struct CachePlan {
  fs::path folder;
  std::uint64_t size = 0;
  bool fingerprint = true;
  fs::path ccache;  ///< Empty if there is none that cuship trusts.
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

/// It does not change while a build runs. What does change is in build::RunState.
struct Plan {
  config::Project project;
  config::Variant variant;
  Facts facts;
  Options options;
  std::string stem;  ///< PROJECT-VERSION-VARIANT, or what `archive-name` gives.

  Pins pins;
  Strings cuda_flags;    ///< The user's and ours, less the architectures that CMake passes itself.
  Strings forced_archs;  ///< With force-archs, the -gencode flags that replace those of every CUDA compile.
  Parallelism parallelism;
  std::optional<CachePlan> cache;
  Workspace workspace;
  bool in_place = false;  ///< The build runs in the user's own folder, and not in the workspace.
  fs::path measurements;  ///< Where the build leaves its times and sizes for the next.

  Environment env;                ///< Added for every step. It may hold secrets.
  Strings unset;                  ///< Removed for every step.
  std::optional<Step> configure;  ///< Only a CMake build has one.
  std::vector<Step> compile;

  std::string source_date;                    ///< The user's SOURCE_DATE_EPOCH, which dates archive members.
  std::vector<Artifact> artifacts;            ///< The first is the archive, or else the wheels or the shard.
  std::optional<ReleaseFiles> release_files;  ///< A shard has none.

  std::vector<Reason> reasons;
  Findings findings;  ///< With an error among them, the plan must not run.
};

Workspace workspace_for(const config::Project& project, const config::Variant& variant, const Facts& facts,
                        const Options& options);

Plan make_plan(const config::Project& project, const config::Variant& variant, const Facts& facts,
               const Options& options = {});

/// The plan of `cuship exec`: one step that runs `argv` in the project's source folder, and no artifact. Of
/// `variant`, only its pin and its settings for compiling count. With no `cuda`, its `archs` are the pin.
/// Only with `gives_jobs` is the command told to run jobs in parallel.
Plan make_exec_plan(const config::Project& project, const config::Variant& variant, const Facts& facts,
                    const Strings& argv, const fs::path& workspace, bool gives_jobs);

/// The configure, compile and install steps in order, as they run with this many jobs.
std::vector<Step> steps_of(const Plan& plan, int jobs);

/// The compile step of a CMake build, for chosen Ninja targets.
Step ninja_step(const Plan& plan, const Strings& targets);

/// For a plan whose facts have a `preset_error`. `plan` warns, and `build` stops.
Finding unreadable_preset(const Plan& plan, Severity severity);

/// What goes in front of a compiler's command.
Strings launcher_argv(const Plan& plan);

/// The whole environment that the plan's steps start from.
Environment build_environment(const Plan& plan);
/// One variable of it; empty if unset.
std::string build_variable(const Plan& plan, const std::string& name);

/// The plan's flags for nvcc, with those that it reads from the environment.
Strings nvcc_flags(const Plan& plan);

/// The folder in which the project's compiles run.
inline fs::path build_folder(const Plan& plan) {
  return plan.in_place ? plan.project.source : plan.workspace.build();
}

}  // namespace cuship::plan
