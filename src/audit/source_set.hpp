#pragma once

// The CUDA files that share their flags, and the headers that they may include.

#include <map>
#include <optional>
#include <vector>

#include "audit/outline.hpp"
#include "base/files.hpp"
#include "plan/compile_commands.hpp"

namespace cuship::audit {

struct CompileGroup {
  fs::path folder;
  Strings argv;  ///< nvcc and its flags, less the input, the outputs and forced includes.
  Strings forced_includes;
  std::vector<fs::path> sources;
};

/// In order of first appearance. Commands that are not nvcc's are left out. What `environment` adds to a
/// command, as NVCC_APPEND_FLAGS and CPATH do, becomes flags.
std::vector<CompileGroup> group_by_flags(const std::vector<plan::CompileCommand>& commands,
                                         const Environment& environment);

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
  Strings missing;  ///< Sources and forced includes that do not exist, perhaps because the build makes them.
};

/// Follows every include, whatever conditional it stands in.
SourceSet read_sources(const CompileGroup& group);

}  // namespace cuship::audit
