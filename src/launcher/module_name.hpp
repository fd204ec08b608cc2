#pragma once

// nvcc names a CUDA file's anonymous namespaces and other internal symbols after its module id, and the
// linker merges two files that have the same one. The id is a hash of the source's real path, followed by the
// file's first ordinary external symbol or, if it has none, by a random number. cuship replaces the path and
// the number with names that repeat from build to build, and that differ wherever nvcc's own would.

#include "launcher/settings.hpp"

namespace cuship::launcher {

struct ModuleName {
  std::string source;  ///< It stands for the source's real path. Empty: nvcc takes that path itself.
  std::string seed;    ///< It stands for the random number.
};

/// The module name of one compile. No other compile of the build gets it, unless this one fails.
class ModuleClaim {
 public:
  ModuleClaim(const LauncherSettings& settings, const compiler::CompileLine& line);

  const ModuleName& name() const { return name_; }
  /// Keeps the name from later compiles too, since the build may move the object and compile to its path
  /// again.
  void keep() const;

 private:
  ModuleName name_;
  fs::path seed_claim_;
};

/// Frees every name, for a build that starts again with no objects.
void forget_module_names(const LauncherSettings& settings);

/// The flags that give nvcc this name. CUDA 12 has none for the seed, so the stand-in for cudafe++ applies
/// it.
Strings module_flags(const ModuleName& name, const compiler::CompileLine& line, const Version& toolkit);

}  // namespace cuship::launcher
