#include "audit/loadability.hpp"

#include <fmt/core.h>

#include <set>

#include "audit/load_rules.hpp"
#include "audit/load_system.hpp"

namespace cuship::audit {
namespace {

bool must_stand_alone(const Tree& tree, const LoadOptions& options) {
  if (options.strict) return true;
  const bool package = tree.name.ends_with(".whl") || contains(tree.name, ".conda/");
  return tree.kind != Tree::Kind::file && !package;
}

void raise_floor(std::optional<Floor>& floor, const std::optional<Version>& version,
                 const InventoryFile& file, const binary::VersionNeed& need) {
  if (version && (!floor || *version > floor->version)) floor = Floor{*version, file.path, need.symbol};
}

/// A library that the release brings along sets no floor.
void raise_floors(Loadability& result, const LoadCase& load) {
  std::set<std::pair<const InventoryFile*, std::string>> shipped;
  for (const LibraryRequest& request : load.requests) {
    if (request.found.is_file()) shipped.emplace(request.importer, request.import.name);
  }
  for (const InventoryFile* file : load.tree.binaries()) {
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

Findings check_floors(const Loadability& result, const Version& ceiling) {
  Findings findings;
  if (const auto& floor = result.glibc; floor && floor->version > ceiling) {
    findings.push_back({"glibc-floor",
                        Severity::error,
                        fmt::format("{} needs glibc {}{}, and the release must run on {}", floor->file,
                                    to_string(floor->version), for_symbol(*floor), to_string(ceiling)),
                        fmt::format("build in a container with glibc {} or older, or promise {}",
                                    to_string(ceiling), to_string(floor->version)),
                        {floor->file},
                        floor->file});
  }
  const auto oldest = oldest_distribution_with(ceiling);
  if (const auto& floor = result.libstdcxx; floor && oldest && floor->version > oldest->glibcxx) {
    findings.push_back({"libstdcxx-floor",
                        Severity::error,
                        fmt::format("{} needs a libstdc++ with GLIBCXX_{}{}, and {} (glibc {}) has only {}",
                                    floor->file, to_string(floor->version), for_symbol(*floor), oldest->name,
                                    to_string(oldest->glibc), to_string(oldest->glibcxx)),
                        "link with -static-libstdc++, or build with that system's compiler",
                        {floor->file},
                        floor->file});
  }
  return findings;
}

}  // namespace

Loadability check_loadability(const Inventory& inventory, const LoadOptions& options) {
  Loadability result;
  const std::vector<LoadTree> trees = LoadTree::all_of(inventory, options.companion);
  for (const LoadTree& tree : trees) {
    const LoadCase load{tree, trees, options, search_libraries(tree), must_stand_alone(tree.tree(), options)};
    for (const auto rule :
         {check_needed_libraries, check_libraries_opened_by_name, check_found_libraries, check_search_paths,
          check_no_driver_library, check_platform, check_link_targets}) {
      append(result.findings, rule(load));
    }
    raise_floors(result, load);
  }
  if (options.glibc) append(result.findings, check_floors(result, *options.glibc));
  return result;
}

}  // namespace cuship::audit
