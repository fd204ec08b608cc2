#include "audit/loader/loadability.hpp"

#include <fmt/format.h>

#include <set>

#include "audit/loader/rules.hpp"
#include "audit/loader/system_libraries.hpp"

namespace cuship::audit {
namespace {

bool must_stand_alone(const Tree& tree, const LoaderOptions& options) {
  if (options.strict) return true;
  const bool package = tree.installer != Tree::Installer::none || tree.name.ends_with(".whl") ||
                       contains(tree.name, ".conda/");
  return tree.kind != Tree::Kind::file && !package;
}

void raise_floor(std::optional<Floor>& floor, const std::optional<Version>& version,
                 const InventoryFile& file, const binary::VersionNeed& need) {
  if (version && (!floor || *version > floor->version)) floor = Floor{*version, file.path, need.symbol};
}

/// Raises the oldest glibc and libstdc++ to what this tree's binaries ask for. A library that the release
/// brings along does not count.
void raise_floors(Loadability& result, const LibrarySearch& search) {
  std::set<std::pair<const InventoryFile*, std::string>> shipped;
  for (const LibraryRequest& request : search.requests) {
    if (request.found.is_file()) shipped.emplace(request.importer, request.import.name);
  }
  for (const InventoryFile* file : search.tree.binaries()) {
    for (const binary::VersionNeed& need : file->binary->version_needs) {
      // libgcc_s has a version named after glibc on some CPUs.
      if (shipped.contains({file, need.library}) || need.library.starts_with("libgcc_s")) continue;
      raise_floor(result.glibc, glibc_release_of(need.version), *file, need);
      raise_floor(result.libstdcxx, glibcxx_release_of(need.version), *file, need);
    }
  }
}

std::string for_symbol(const Floor& floor) {
  return floor.symbol.empty() ? "" : " (for " + floor.symbol + ")";
}

/// `subject` is what has promised `ceiling`.
Findings check_floors(const Loadability& result, const Version& ceiling, std::string_view subject) {
  Findings findings;
  if (const auto& floor = result.glibc; floor && floor->version > ceiling) {
    findings.push_back(
        {"glibc-floor",
         fmt::format("{} needs glibc {}{}, and {} must run on {}", floor->file, to_string(floor->version),
                     for_symbol(*floor), subject, to_string(ceiling)),
         fmt::format("build against glibc {0}, with `glibc: \"{0}\"` and --install-toolkit or in a "
                     "container, or promise {1}",
                     to_string(ceiling), to_string(floor->version)),
         {floor->file},
         floor->file});
  }
  const auto oldest = oldest_distribution_with(ceiling);
  if (const auto& floor = result.libstdcxx; floor && oldest && floor->version > oldest->glibcxx) {
    findings.push_back({"libstdcxx-floor",
                        fmt::format("{} needs a libstdc++ with GLIBCXX_{}{}, and {} (glibc {}) has only {}",
                                    floor->file, to_string(floor->version), for_symbol(*floor), oldest->name,
                                    to_string(oldest->glibc), to_string(oldest->glibcxx)),
                        "link with -static-libstdc++, or build with that system's compiler",
                        {floor->file},
                        floor->file});
  }
  return findings;
}

/// If the variant promises a glibc at least as old as the tag does, that check has covered the tag.
Findings check_floors_of_package(const LibrarySearch& search) {
  const auto& package = search.tree.tree().package;
  const auto promised = package ? glibc_promised_by(*package) : std::nullopt;
  if (!package || !promised || (search.options.glibc && *search.options.glibc <= *promised)) return {};
  Loadability own;
  raise_floors(own, search);
  if (!package->is_wheel()) own.libstdcxx.reset();  // conda installs its own.
  return check_floors(own, *promised,
                      package->is_wheel() ? "by its tag the wheel" : "by its __glibc the package");
}

}  // namespace

std::vector<const InventoryFile*> LibrarySearch::loaded_with(const InventoryFile& root) const {
  std::vector<const InventoryFile*> files = {&root};
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (const LibraryRequest& request : by_importer.at(files[i])) {
      const InventoryFile* found = request.found.file;
      if (found != nullptr && found->binary && !has(files, found)) files.push_back(found);
    }
  }
  return files;
}

Loadability check_loadability(const Inventory& inventory, const LoaderOptions& options) {
  Loadability result;
  const std::vector<FileTree> trees = FileTree::all_of(inventory, options.companion);
  for (const FileTree& tree : trees) {
    LibrarySearch search{tree, trees, options, search_libraries(tree),
                         must_stand_alone(tree.tree(), options)};
    for (const InventoryFile* file : tree.binaries()) search.by_importer[file];
    for (const LibraryRequest& request : search.requests)
      search.by_importer[request.importer].push_back(request);
    for (const auto rule : {check_needed_libraries,
                            check_libraries_opened_by_name,
                            check_found_libraries,
                            check_search_paths,
                            check_no_driver_library,
                            check_platform,
                            check_link_targets,
                            check_undefined_symbols,
                            check_stacks,
                            check_config_paths,
                            check_duplicate_libraries,
                            check_dependencies,
                            check_platform_tags,
                            check_python_tags,
                            check_stable_abi,
                            check_torch,
                            check_floors_of_package,
                            check_wheel_links,
                            check_wheel_size,
                            check_interpreters,
                            check_cuda_runtimes,
                            check_shared_kernels,
                            check_tensorrt_builder,
                            check_debug_runtime}) {
      append(result.findings, rule(search));
    }
    raise_floors(result, search);
  }
  if (options.glibc) append(result.findings, check_floors(result, *options.glibc, "the release"));
  return result;
}

}  // namespace cuship::audit
