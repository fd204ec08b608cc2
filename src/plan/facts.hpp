#pragma once

// What the planner is told about the machine and the checkout. src/probe gathers it.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/build_tools.hpp"
#include "host/machine.hpp"
#include "host/programs.hpp"
#include "host/python.hpp"
#include "host/sysroot.hpp"
#include "host/toolkit.hpp"
#include "plan/measurements.hpp"
#include "plan/sizing.hpp"

namespace cuship::plan {

/// The project's checkout.
struct Source {
  std::string version;
  std::optional<fs::path> repository;  ///< The top of its git work tree.
  std::string commit;                  ///< Empty outside git.
  std::int64_t commit_time = 0;
  /// What a command gets a copy of: `repository`, or one that has no commit yet. Unset: the source alone.
  std::optional<fs::path> work_tree;
  Findings findings;  ///< Where the version or the commit may be wrong.
};

/// What was probed. Missing programs and toolkits are no error until a build needs them.
struct Facts {
  Os os = Os::linux_os;
  Cpu cpu = Cpu::x64;
  host::Resources resources;
  host::Programs programs;
  std::vector<host::BuildTool> build_tools;  ///< Those that should replace the machine's, installed or not.
  std::string requested_compiler;            ///< As the variant or its preset names it. Empty: the system's.
  std::optional<host::Toolkit> toolkit;
  std::optional<fs::path> header_folder;  ///< The toolkit's.
  std::optional<fs::path> cccl_folder;    ///< Of a toolkit that keeps Thrust and CUB apart, as CUDA 13 does.
  std::vector<cuda::Arch> toolkit_targets;  ///< Only for a toolkit that the table lacks.
  Environment environment;                  ///< Inherited.
  Strings replaced;  ///< Variables that a rebuild has changed in `environment`, or removed from it.
  Environment platform_environment;         ///< What the platform's compiler needs added.
  Environment preset;                       ///< The cache variables of the variant's CMake preset.
  std::optional<std::string> preset_error;  ///< What CMake said, if it could not read the preset.
  fs::path cuship;                          ///< This program, which launches every compile.
  fs::path cache_folder;
  std::optional<fs::path> preload_folder;
  CacheFacts cache;
  std::error_code store_denial;  ///< Why this user cannot write to the compiler cache.
  bool store_is_foreign = false;
  Measurements measured;
  Source source;
  /// One for each that the variant names, with each of its torches, found or not. If it names none, the one
  /// for the smoke test of its wheels.
  std::vector<host::Python> pythons;
  std::optional<host::Program> auditwheel;
  std::optional<host::Program> patchelf;  ///< Only looked for if the variant may have a RUNPATH to edit.
  std::optional<host::Sysroot> sysroot;   ///< Set if the variant would use one, installed or not.

  bool has_sysroot() const { return sysroot && !sysroot->prefix.empty(); }
};

}  // namespace cuship::plan
