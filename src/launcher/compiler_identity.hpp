#pragma once

// The programs and other files that make up a compiler. They are found once in a build.

#include <string>

#include "base/version.hpp"
#include "launcher/open_cache.hpp"

namespace cuship::launcher {

/// The program that `name` means here. Throws a system error if there is none.
fs::path find_compiler(const std::string& name);

/// The host compiler as nvcc chooses it: the last -ccbin, else NVCC_CCBIN, else the platform's own.
fs::path host_compiler_of(const compiler::CompileLine& line);

Version nvcc_version(const fs::path& nvcc, const fs::path& memos);

struct Identity {
  /// How much of a run of the host compiler the watcher sees.
  enum class Sight {
    nothing,
    compiler,  ///< It sees GCC or Clang, but behind a script or another program that it cannot follow.
    everything
  };

  std::string digest;
  Strings files;  ///< Those that the digest was taken of.
  Sight sight = Sight::nothing;

  static auto fields(auto& self) { return std::tie(self.digest, self.files, self.sight); }
};

/// Of nvcc and its tools, which make the device code.
Identity toolkit_identity(const fs::path& nvcc, OpenCache& cache);

/// Of every program that runs for `line`, and of the variables that steer them and that no command shows.
Identity compiler_identity(const compiler::CompileLine& line, OpenCache& cache);

/// The variables that cicc reads for itself, such as NV_NVVM_VERSION, with their values.
std::string nvvm_variables();

/// Each of `words`, and each of their parts between = and commas: whatever in a command may be a file's name.
Strings possible_file_names(const Strings& words);

}  // namespace cuship::launcher
