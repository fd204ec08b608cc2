#pragma once

// The part of a plan that says how files are compiled. `cuship exec` has no other.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cache/remote_url.hpp"
#include "config/matrix.hpp"
#include "plan/facts.hpp"
#include "plan/pins.hpp"
#include "plan/step.hpp"
#include "plan/workspace.hpp"

namespace cuship::plan {

/// It is not ccache/ itself: when the cache folder is ~/.cache, that is where the user's own ccache lives.
inline fs::path store_folder(const fs::path& cache_folder) { return cache_folder / "ccache" / "cuship"; }

/// How long a workspace lasts once no build uses it, and how long a build counts towards the size of the
/// cache.
inline constexpr std::chrono::days unused_lifetime{7};

struct CachePlan {
  fs::path folder;
  std::uint64_t size = 0;
  bool fingerprint = true;
  fs::path ccache;     ///< Empty if there is none that cuship trusts.
  std::string remote;  ///< The URLs of remote storage, if there is any. Its secrets are not filled in.
  bool writes_remote = false;  ///< It is allowed to, and some URL takes writes.
};

/// It does not change while a build runs.
struct CompilePlan {
  /// The project's name or, under `exec`, one for the folder. Measurements and history are kept under it.
  std::string name;
  fs::path source;
  config::Variant variant;
  Facts facts;
  Workspace workspace;
  bool in_place = false;  ///< The build runs in `source`, and not in the workspace.
  bool is_shard = false;  ///< Only a share of the files is compiled.

  Pins pins;
  Strings cuda_flags;    ///< The user's and ours, less the architectures that CMake passes itself.
  Strings forced_archs;  ///< With force-archs, the -gencode flags that replace those of every CUDA compile.
  std::string forced_host_compiler;  ///< It replaces the project's own -ccbin. Empty: that stays.
  Parallelism parallelism;
  std::optional<CachePlan> cache;
  fs::path measurements;  ///< Where the build leaves its times and sizes for the next.

  Environment env;  ///< Added for every step. It may hold secrets.
  Strings unset;    ///< Removed for every step.
  std::vector<Step> compile;

  std::vector<Reason> reasons;
  Findings findings;  ///< With an error among them, the plan must not run.
};

/// The plan of `cuship exec`, whose one step runs `argv` in `folder`. Of `variant`, only its pin and its
/// settings for compiling count. With no `cuda`, its `archs` are the pin. Only with `gives_jobs` is the
/// command told to run jobs in parallel.
CompilePlan make_exec_plan(const std::string& name, const fs::path& folder, const config::Variant& variant,
                           const Facts& facts, const Strings& argv, const fs::path& workspace,
                           bool gives_jobs);

/// What goes in front of a compiler's command.
Strings launcher_argv(const CompilePlan& plan);

/// How many times nvcc compiles a file for the pinned list.
int passes_of(const CompilePlan& plan);

/// Whether GitHub Actions runs this build for a pull request, whose code nobody has vouched for.
bool is_pull_request(const CompilePlan& plan);

/// The remote storage of a plan that has a cache, with its secrets.
cache::RemoteSettings remote_settings(const CompilePlan& plan);

/// The whole environment that the plan's steps start from.
Environment build_environment(const CompilePlan& plan);
/// One variable of it; empty if unset.
std::string build_variable(const CompilePlan& plan, const std::string& name);

/// The plan's flags for nvcc, with those that it reads from the environment.
Strings nvcc_flags(const CompilePlan& plan);

/// The folder in which the project's compiles run.
inline fs::path build_folder(const CompilePlan& plan) {
  return plan.in_place ? plan.source : plan.workspace.build();
}

}  // namespace cuship::plan
