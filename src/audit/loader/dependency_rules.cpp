// The rules about the libraries that a wheel or a conda package takes from its requirements.

#include <fmt/format.h>

#include "archive/entry.hpp"
#include "audit/loader/dependencies.hpp"
#include "audit/loader/rules.hpp"
#include "audit/loader/system_libraries.hpp"
#include "cuda/libraries.hpp"

namespace cuship::audit {
namespace {

Supply supply_for(const LibrarySearch& search, const LibraryRequest& request) {
  const auto& package = search.tree.tree().package;
  return package ? supply_of(*package, request.import.name, search_path_entries(*request.importer->binary))
                 : Supply{};
}

std::optional<Finding> judge_supply(const LibrarySearch& search, const LibraryRequest& request,
                                    const Supply& supply) {
  const InventoryFile& importer = *request.importer;
  const std::string& library = request.import.name;
  const std::string needs = archive::leaf_of(importer.inner_path) + " needs " + library;
  if (supply.kind == Supply::Kind::other_version) {
    return Finding{
        "wrong-dependency",
        fmt::format("{}, and the requirement {} installs another version of it", needs, supply.requirement),
        how_to_require(search, request).value_or("require the version that it was linked against"),
        {importer.path},
        library};
  }
  // On Windows the package's own Python code adds the folder, with os.add_dll_directory().
  if (supply.kind != Supply::Kind::installed || importer.binary->os == Os::windows) return std::nullopt;
  // A file whose RUNPATH does not even try may count on Python code that loads the library first.
  const bool tries =
      std::ranges::any_of(search_path_entries(*importer.binary),
                          [&](const std::string& entry) { return aims_at_package_of(library, entry); });
  if (!tries && is_declared_external(library, search.options.external, Os::linux_os)) return std::nullopt;
  const std::string& folder = supply.folders.front();
  return Finding{Rule("unreachable-library", tries ? Severity::error : search.reliance()),
                 fmt::format("{}, which {} installs in {}, where the loader does not look", needs,
                             supply.requirement, replace_all(folder, std::string(site_packages) + "/", "")),
                 runpath_fix(search.tree, importer, folder) +
                     (tries ? "" : "; if the package loads the library first, declare it external"),
                 {importer.path},
                 library};
}

}  // namespace

bool is_left_to_dependencies(const LibrarySearch& search, const LibraryRequest& request) {
  return supply_for(search, request).kind != Supply::Kind::none;
}

Strings unmatched_requirements(const LibrarySearch& search, const std::string& library) {
  const auto& package = search.tree.tree().package;
  if (!package || package->is_wheel() || search.stands_alone || cuda::find_library_file(library) != nullptr)
    return {};
  std::set<std::string> needed;
  for (const LibraryRequest& request : search.requests) needed.insert(request.import.name);
  return requirements_of_unknown_content(*package, {needed.begin(), needed.end()});
}

Findings check_dependencies(const LibrarySearch& search) {
  Findings findings;
  for (const LibraryRequest& request : search.requests) {
    if (request.found.is_file()) continue;
    if (auto finding = judge_supply(search, request, supply_for(search, request)))
      findings.push_back(std::move(*finding));
  }
  return findings;
}

std::optional<std::string> how_to_require(const LibrarySearch& search, const LibraryRequest& request) {
  const auto& package = search.tree.tree().package;
  if (!package) return std::nullopt;
  std::vector<Supply> supplies = possible_supplies(*package, request.import.name);
  if (supplies.empty()) return std::nullopt;
  // Some sonames are the same for several versions of CUDA. The file's other libraries then decide.
  const auto suits_the_rest = [&](const Supply& supply) {
    return std::ranges::all_of(request.importer->binary->imports, [&](const binary::Import& import) {
      const std::vector<Supply> others = possible_supplies(*package, import.name);
      return others.empty() || has(others, supply.cuda, &Supply::cuda);
    });
  };
  std::stable_partition(supplies.begin(), supplies.end(), suits_the_rest);
  const Supply& supply = supplies.front();
  const std::string origin = archive::folder_of(search.tree.place_of(request.importer->inner_path));
  const auto leads_there = [&](const std::string& entry) {
    const std::string folder = expand_origin(entry, origin).value_or("..");
    return (to_path(folder) / "").lexically_normal() == to_path(supply.folders.front()) / "";
  };
  if (request.importer->binary->os == Os::windows ||
      std::ranges::any_of(search_path_entries(*request.importer->binary), leads_there))
    return "require " + supply.requirement;
  return fmt::format("require {}, and {}", supply.requirement,
                     runpath_fix(search.tree, *request.importer, supply.folders.front()));
}

}  // namespace cuship::audit
