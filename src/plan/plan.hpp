#pragma once

// The planner: a pure function from a variant and probed facts to everything that a build will do.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "config/matrix.hpp"
#include "host/machine.hpp"
#include "host/programs.hpp"
#include "host/toolkit.hpp"
#include "plan/measurements.hpp"
#include "plan/pins.hpp"
#include "plan/sizing.hpp"

namespace cuship::plan {

/// The project's checkout.
struct Source {
  std::string version;
  std::optional<fs::path> repository;  ///< The top of its git work tree.
  std::string commit;                  ///< Empty outside git.
  std::int64_t commit_time = 0;
};

/// What was probed. Missing programs and toolkits are no error until a build needs them.
struct Facts {
  Os os = Os::linux_os;
  Cpu cpu = Cpu::x64;
  host::Resources resources;
  host::Programs programs;
  std::optional<host::Toolkit> toolkit;
  std::vector<cuda::Arch> toolkit_targets;  ///< Only for a toolkit that the table lacks.
  Environment environment;                  ///< Inherited.
  Strings replaced;  ///< Variables that a rebuild has changed in `environment`, or removed from it.
  Environment platform_environment;  ///< What the platform's compiler needs added.
  Environment preset;                ///< The cache variables of the variant's CMake preset.
  fs::path cuship;                   ///< This program, which launches every compile.
  fs::path cache_folder;
  std::optional<fs::path> work_parent;  ///< In place of the cache folder's `work`.
  CacheFacts cache;
  Measurements measured;
  Source source;
};

/// A build's own folder, which starts empty every time. Only the compiler cache carries objects over.
struct Workspace {
  fs::path root;

  fs::path build() const { return root / "build"; }
  fs::path installed() const { return root / "installed"; }  ///< DESTDIR
  fs::path stage() const { return root / "stage"; }
  fs::path log() const { return root / "build.log"; }
  fs::path hook() const { return root / "hook.cmake"; }
  fs::path pin_hook() const { return root / "pin.cmake"; }
  fs::path launcher_settings() const { return root / "launcher.json"; }
  /// Links to the toolkit's parts, for builds that find them by way of nvcc's path.
  fs::path toolkit() const { return root / "toolkit"; }
  fs::path nvcc_shim() const { return toolkit() / "bin" / "nvcc"; }
};

/// Where `cmake --install` puts the release, under DESTDIR.
inline constexpr const char* install_prefix = "/usr/local";

struct Step {
  std::string name;  ///< configure, compile, stage, or command
  Strings argv;
};

struct CachePlan {
  fs::path folder;
  std::uint64_t size = 0;
  std::string remote;  ///< May hold a password: never print or record it.
};

struct Plan {
  config::Project project;
  config::Variant variant;
  Facts facts;
  Pins pins;
  Parallelism parallelism;
  std::optional<CachePlan> cache;
  Workspace workspace;
  Strings cuda_flags;  ///< The user's and ours, less the architectures that CMake passes itself.
  Environment env;     ///< Added for every step.
  Strings unset;       ///< Removed for every step.
  std::vector<Step> steps;
  std::string stem;  ///< PROJECT-VERSION-VARIANT
  std::vector<Reason> reasons;
  Findings findings;  ///< With an error among them, the plan must not run.
};

Plan make_plan(const config::Project& project, const config::Variant& variant, const Facts& facts);

/// Brings the steps and their environment up to date after a change of `parallelism`.
void replan_steps(Plan& plan);

/// The compile step, for chosen Ninja targets.
Strings compile_argv(const Plan& plan, const Strings& targets);

/// What goes in front of a compiler's command.
Strings launcher_argv(const Plan& plan);

/// The whole environment of the build's steps.
Environment build_environment(const Plan& plan);
/// One variable of it; empty if unset.
std::string build_variable(const Plan& plan, const std::string& name);

/// The plan's flags for nvcc, with those that it reads from the environment.
Strings nvcc_flags(const Plan& plan);

}  // namespace cuship::plan
