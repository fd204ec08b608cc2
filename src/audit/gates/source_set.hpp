#pragma once

// The CUDA files that share their flags, and the headers that they may include.

#include <map>
#include <optional>
#include <vector>

#include "audit/gates/outline.hpp"
#include "base/files.hpp"
#include "compiler/compile_commands.hpp"

namespace cuship::audit {

struct CompileGroup {
  fs::path folder;
  Strings argv;  ///< The compiler and its flags, less the input, the outputs and forced includes.
  Strings forced_includes;
  std::vector<fs::path> sources;

  bool is_clangs() const;
  /// Clang and its flags for the device code of `arch` alone, or else of one of the group's architectures.
  Strings clang_device_pass(std::optional<cuda::Arch> arch = {}) const;
};

/// The CUDA files, grouped by their flags in order of first appearance. Other commands are left
/// out. What `environment` adds to a command, as NVCC_APPEND_FLAGS and CPATH do, becomes flags.
std::vector<CompileGroup> group_by_flags(const std::vector<compiler::CompileCommand>& commands,
                                         const Environment& environment);

/// All that tells the group from another.
Strings group_key(const CompileGroup& group);

/// This process's environment with `more` laid over it.
Environment environment_with(const Environment& more);

/// How findings name a file: relative to `source_root` if it lies there.
std::string source_name(const fs::path& file, const fs::path& source_root);

/// Whether pip has installed the file, or it is a header of conda's PyTorch.
bool is_in_python_package(const fs::path& path);

struct SourceFile {
  fs::path path;
  Outline outline;
  bool is_system = false;  ///< Under an -isystem folder, or in a Python package.
  /// For each include that names one of the set's files: from the item's index to the file's. The others are
  /// the compiler's or the toolkit's, or do not exist.
  std::map<std::size_t, std::size_t> includes;
};

struct SourceSet {
  std::vector<SourceFile> files;
  std::vector<std::size_t> forced;  ///< Included before each unit.
  std::vector<std::size_t> units;
  Strings missing;                   ///< Sources that do not exist, perhaps because the build makes them.
  std::map<fs::path, bool> touched;  ///< Each path that was looked for, and whether it was there.
};

enum class SystemHeaders { follow, leave };

/// Follows every include, whatever conditional it stands in.
SourceSet read_sources(const CompileGroup& group, SystemHeaders system_headers);

}  // namespace cuship::audit
