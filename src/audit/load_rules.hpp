#pragma once

// The rules behind check_loadability(). Each judges one tree.

#include <string>
#include <vector>

#include "audit/load_search.hpp"
#include "audit/loadability.hpp"

namespace cuship::audit {

struct LoadCase {
  const LoadTree& tree;
  const std::vector<LoadTree>& all_trees;
  const LoadOptions& options;
  std::vector<LibraryRequest> requests;
  bool stands_alone = true;  ///< Whether it must bring all that it needs.

  bool is_lone_file() const { return !options.strict && tree.tree().kind == Tree::Kind::file; }
  /// How bad it is to count on something outside the tree.
  Severity reliance() const { return stands_alone ? Severity::error : Severity::warning; }
};

/// missing-library, unreachable-library, usual-library
Findings check_needed_libraries(const LoadCase& load);
/// missing-library, for what NVIDIA's libraries open by name
Findings check_libraries_opened_by_name(const LoadCase& load);
/// not-a-library, wrong-cpu, missing-symbol-version, zip-link
Findings check_found_libraries(const LoadCase& load);

/// absolute-runpath, empty-runpath, relative-runpath
Findings check_search_paths(const LoadCase& load);
/// bundled-driver
Findings check_no_driver_library(const LoadCase& load);
/// wrong-cpu, wrong-os
Findings check_platform(const LoadCase& load);
/// dangling-link
Findings check_link_targets(const LoadCase& load);

}  // namespace cuship::audit
