#pragma once

// What configuring a project with a draft of its matrix shows.

#include <string>
#include <vector>

#include "base/finding.hpp"
#include "config/cmake_cache.hpp"
#include "cuda/arch.hpp"
#include "cuda/removals.hpp"
#include "init/project_traits.hpp"

namespace cuship::init {

/// A program or library that the project builds.
struct CmakeTarget {
  std::string name;
  std::string file;  ///< Such as libdemo.so.
  bool is_library = false;
  bool is_installed = false;
  Strings links;  ///< The libraries of its link command, as flags or paths.
};

struct Trial {
  /// Each is reached only once those before it have been overcome.
  enum class Result {
    configure_fails,
    no_cuda,
    other_list,
    flags_refused,
    source_fails,
    other_toolkit,
    native_cpu,
    settled
  };

  Result result = Result::configure_fails;
  Finding problem;  ///< What a build would stop with, unless it is settled.
  /// Those of Meson and of `configure` take CMake's form. A switch has its two values as `choices`, on first.
  std::vector<config::CacheEntry> options;
  cuda::ArchList pinned;
  cuda::ArchList compiled;  ///< What all nvcc commands together ask for.
  std::vector<CmakeTarget> targets;
  bool has_install_rules = false;
  std::vector<Strings> links;  ///< The words of each link.
  Strings included;  ///< NVIDIA's libraries whose headers it includes. Known once nvcc takes the flags.
  Strings external;  ///< Patterns for the other libraries that it takes from this machine. Known as early.
  std::optional<cuda::Removal> removal;  ///< What the source needs of an older toolkit, if that is known.
  std::vector<Version> toolkits;         ///< The releases that this machine has, newest first.
  std::string stubs;  ///< The toolkit's folder of stubs, by way of ${CUDA_HOME}. Empty if it has none.
};

/// The project's own options in the output of `meson introspect --buildoptions`.
std::vector<config::CacheEntry> read_meson_options(const std::string& json);
/// The features and packages in the output of `configure --help`, as --enable-NAME and --with-NAME.
std::vector<config::CacheEntry> read_configure_options(const std::string& help);

/// Has the next configure step in `build` describe its targets, through CMake's file API.
void ask_for_targets(const fs::path& build);
void read_targets(const fs::path& build, Trial& trial);

}  // namespace cuship::init
