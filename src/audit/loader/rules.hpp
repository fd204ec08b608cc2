#pragma once

// The rules behind check_loadability(). Each judges one tree.

#include <string>
#include <vector>

#include "audit/loader/library_search.hpp"
#include "audit/loader/loadability.hpp"

namespace cuship::audit {

/// The outcome of the loader's search in one tree, with what the rules need to judge it.
struct LibrarySearch {
  const FileTree& tree;
  const std::vector<FileTree>& all_trees;
  const LoaderOptions& options;
  std::vector<LibraryRequest> requests;
  bool stands_alone = true;  ///< Whether it must bring all that it needs.
  std::map<const InventoryFile*, std::vector<LibraryRequest>> by_importer;

  /// `root`, and the files of the tree that loading it loads.
  std::vector<const InventoryFile*> loaded_with(const InventoryFile& root) const;
  bool is_lone_file() const { return !options.strict && tree.tree().kind == Tree::Kind::file; }
  /// How bad it is to count on something outside the tree.
  Severity reliance() const { return stands_alone ? Severity::error : Severity::warning; }
};

/// missing-library, unreachable-library, usual-library
Findings check_needed_libraries(const LibrarySearch& search);
/// missing-library and missing-part, for what NVIDIA's libraries open by name
Findings check_libraries_opened_by_name(const LibrarySearch& search);
/// not-a-library, wrong-cpu, missing-symbol-version, zip-link
Findings check_found_libraries(const LibrarySearch& search);

/// "add $ORIGIN/... to the RUNPATH of ...", which leads to `folder` of the tree.
std::string runpath_fix(const FileTree& tree, const InventoryFile& importer, const std::string& folder);

/// wrong-dependency and unreachable-library, for what a package takes from its requirements
Findings check_dependencies(const LibrarySearch& search);
/// Whether check_dependencies() judges this request, and so check_needed_libraries() does not.
bool is_left_to_dependencies(const LibrarySearch& search, const LibraryRequest& request);
/// For one of NVIDIA's libraries that a package lacks: the requirement and the RUNPATH that would do.
std::optional<std::string> how_to_require(const LibrarySearch& search, const LibraryRequest& request);

/// For a library that a conda package lacks: those of its requirements that may have it under another name.
Strings unmatched_requirements(const LibrarySearch& search, const std::string& library);

/// A finding whose subject is the wheel or the conda package as a whole.
Finding about_package(const LibrarySearch& search, Rule rule, std::string message, std::string fix);
/// "cp313t" for x.cpython-313t-x86_64-linux-gnu.so and x.cp313t-win_amd64.pyd. Empty for any other name.
std::string abi_in_name(const std::string& inner_path);
/// not-abi3
Findings check_stable_abi(const LibrarySearch& search);
/// torch-unpinned, torch-label
Findings check_torch(const LibrarySearch& search);
/// platform-tag
Findings check_platform_tags(const LibrarySearch& search);
/// python-tag
Findings check_python_tags(const LibrarySearch& search);
/// zip-link
Findings check_wheel_links(const LibrarySearch& search);
/// wheel-size
Findings check_wheel_size(const LibrarySearch& search);
/// The oldest glibc on which the package's installer would take it, if the package says.
std::optional<Version> glibc_promised_by(const Package& package);

/// absolute-runpath, empty-runpath, relative-runpath
Findings check_search_paths(const LibrarySearch& search);
/// missing-library, for the loader itself
Findings check_interpreters(const LibrarySearch& search);
/// bundled-driver
Findings check_no_driver_library(const LibrarySearch& search);
/// wrong-cpu, wrong-os
Findings check_platform(const LibrarySearch& search);
/// dangling-link
Findings check_link_targets(const LibrarySearch& search);
/// executable-stack
Findings check_stacks(const LibrarySearch& search);
/// build-path
Findings check_config_paths(const LibrarySearch& search);
/// duplicate-files
Findings check_duplicate_libraries(const LibrarySearch& search);

/// undefined-symbol, no-device-link
Findings check_undefined_symbols(const LibrarySearch& search);

/// runtime-mismatch
Findings check_cuda_runtimes(const LibrarySearch& search);
/// shared-kernel
Findings check_shared_kernels(const LibrarySearch& search);
/// missing-part
Findings check_tensorrt_builder(const LibrarySearch& search);
/// debug-runtime
Findings check_debug_runtime(const LibrarySearch& search);

}  // namespace cuship::audit
