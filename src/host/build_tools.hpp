#pragma once

// CMake, Ninja, ccache and patchelf of known versions, from conda-forge, for a machine whose own are missing
// or too old.

#include <vector>

#include "host/conda.hpp"
#include "host/programs.hpp"

namespace cuship::host {

struct BuildTool {
  std::string name;
  Version version;
  std::string reason;  ///< Why the machine's will not do: "this machine has 3.22.1".
  fs::path folder;     ///< To put on PATH. Empty while it is not installed.
};

/// Those that should replace the ones in `programs`, for the project in `source`.
std::vector<BuildTool> replacement_tools(const Programs& programs, const fs::path& source);

void install_build_tool(const BuildTool& tool, const InstallLog& log);

/// The patchelf on PATH, or else the one that install_patchelf() has put in the cache.
std::optional<Program> find_patchelf(const Environment& env = {});
void install_patchelf(const InstallLog& log);

}  // namespace cuship::host
