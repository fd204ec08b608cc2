// The rules about each library that a binary needs.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "archive/entry.hpp"
#include "audit/loader/dependencies.hpp"
#include "audit/loader/rules.hpp"
#include "audit/loader/system_libraries.hpp"
#include "base/library_name.hpp"
#include "cuda/libraries.hpp"

namespace cuship::audit {
namespace {

/// Requests for one library that fail in the same way.
using UnmetRequests = std::vector<const LibraryRequest*>;

Os os_of(const LibraryRequest& request) { return request.importer->binary->os.value_or(Os::linux_os); }

std::string needs_phrase(const UnmetRequests& requests) {
  const LibraryRequest& first = *requests.front();
  const std::string file = archive::leaf_of(first.importer->inner_path);
  if (requests.size() == 1) return fmt::format("{} needs {}", file, first.import.name);
  return fmt::format("{} and {} need {}", file, count_of(requests.size() - 1, "other file"),
                     first.import.name);
}

Finding about_library(const LibraryRequest& request, Rule rule, std::string message, std::string fix) {
  return {rule, std::move(message), std::move(fix), {request.importer->path}, request.import.name};
}

std::optional<std::string> place_of_library(const FileTree& tree, const LibraryRequest& request) {
  for (std::string& path : tree.paths_named(archive::leaf_of(request.import.name), os_of(request))) {
    if (tree.resolve(path).is_file()) return std::move(path);
  }
  return std::nullopt;
}

std::string how_to_reach(const FileTree& tree, const LibraryRequest& request, const std::string& place) {
  if (os_of(request) == Os::windows)
    return fmt::format("put it in the same folder as {}", request.root->inner_path);
  if (contains(request.import.name, "/"))
    return "give the library a soname, so that it is asked for by name and not by path";
  if (request.importer->binary->nvidia) {
    if (search_path_entries(*request.importer->binary).empty()) {
      return fmt::format(
          "link {} with -Wl,--disable-new-dtags: NVIDIA's library has no search path of its own, and "
          "inherits an RPATH but not a RUNPATH",
          request.root->inner_path);
    }
    return fmt::format("put it in the same folder as {}", request.importer->inner_path);
  }
  return runpath_fix(tree, *request.importer, archive::folder_of(place));
}

Finding unreachable_library(const LibrarySearch& search, const LibraryRequest& request,
                            const std::string& place) {
  const bool plug_in = request.root->binary->role == binary::Role::shared_library;
  const bool may_work =
      request.import.delayed || (plug_in && (request.loaded_by_program || os_of(request) == Os::windows));
  return about_library(
      request, Rule("unreachable-library", may_work ? Severity::warning : search.reliance()),
      fmt::format("{}, which is at {}, where the loader does not look{}", needs_phrase({&request}),
                  replace_all(place, std::string(site_packages) + "/", ""),
                  may_work ? "; it loads only if the program finds that library first" : ""),
      how_to_reach(search.tree, request, place));
}

/// The fix for a missing library. If another scanned archive has it, that may be a companion or a rival
/// variant, and only the user can say which.
std::string how_to_supply(const LibrarySearch& search, const LibraryRequest& request) {
  if (const auto fix = how_to_require(search, request)) return *fix;
  for (const FileTree& other : search.all_trees) {
    if (other.tree().kind != Tree::Kind::file && !other.tree().package && place_of_library(other, request)) {
      return fmt::format("{} has it; if users unpack that over this, name it with --companion",
                         other.tree().name);
    }
  }
  const bool from_toolkit = cuda::find_library_file(request.import.name) != nullptr;
  return fmt::format("ship it{}, or declare it external (`external` in a matrix, --external for an audit)",
                     from_toolkit ? " (`bundle-runtime: true`)" : "");
}

Finding absent_library(const LibrarySearch& search, const UnmetRequests& requests) {
  const LibraryRequest& first = *requests.front();
  const std::string& name = first.import.name;
  const std::string needs = needs_phrase(requests);
  if (const Strings possible = unmatched_requirements(search, name); !possible.empty()) {
    return about_library(first, Rule("missing-library", Severity::note),
                         needs + ", which may come with " + first_few(possible, 3), "");
  }
  if (const auto provider = usual_provider(name, os_of(first))) {
    return about_library(
        first, Rule("usual-library", search.is_lone_file() ? Severity::note : Severity::warning),
        fmt::format("{}, which comes with {} and which a fresh system lacks", needs, *provider),
        "ship it, link it statically, or declare it external");
  }
  if (search.is_lone_file()) {
    return about_library(first, Rule("missing-library", Severity::note),
                         needs + ", which is not part of the system",
                         "audit the whole folder or archive to check that it is there");
  }
  const bool all_delayed =
      std::ranges::all_of(requests, [](const LibraryRequest* request) { return request->import.delayed; });
  return about_library(
      first, Rule("missing-library", all_delayed ? Severity::warning : search.reliance()),
      fmt::format("{}{}, which is not in the release, part of the system or declared external", needs,
                  all_delayed ? " at its first call" : ""),
      how_to_supply(search, first));
}

/// `library` is the file that the loader finds for `request`.
std::optional<Finding> library_mismatch(const LibraryRequest& request, const InventoryFile& library) {
  const binary::Binary& importer = *request.importer->binary;
  const std::string needs = needs_phrase({&request});
  // On Windows a plug-in imports from its program.
  const bool is_library =
      library.binary && (importer.os == Os::windows ? is_loadable(*library.binary)
                                                    : library.binary->role == binary::Role::shared_library);
  if (!is_library || library.binary->os != importer.os) {
    return about_library(request, "not-a-library",
                         fmt::format("{}, and {} ({}) is not a library that it can load", needs,
                                     library.inner_path, format_size(library.bytes)),
                         "put the real library there");
  }
  if (!library.binary->cpu.empty() && !importer.cpu.empty() && library.binary->cpu != importer.cpu) {
    return about_library(request, "wrong-cpu",
                         fmt::format("{} for {}, and {} is for {}", needs, importer.cpu, library.inner_path,
                                     library.binary->cpu),
                         fmt::format("ship the library's {} build", importer.cpu));
  }
  const Strings& offered = library.binary->versions_defined;
  // The loader only warns of a library that defines no versions, unless that has no table of versions at all.
  if (offered.empty() && !library.binary->version_needs.empty()) return std::nullopt;
  for (const binary::VersionNeed& need : importer.version_needs) {
    if (need.library != request.import.name || has(offered, need.version)) continue;
    return about_library(
        request, "missing-symbol-version",
        fmt::format("{} with version {}, which {} lacks", needs, need.version, library.inner_path),
        "ship the build of the library that it was linked against");
  }
  return std::nullopt;
}

}  // namespace

std::string runpath_fix(const FileTree& tree, const InventoryFile& importer, const std::string& folder) {
  return fmt::format("add {} to the RUNPATH of {}",
                     entry_leading_to(folder, archive::folder_of(tree.place_of(importer.inner_path))),
                     importer.inner_path);
}

Findings check_needed_libraries(const LibrarySearch& search) {
  Findings findings;
  std::map<std::string, UnmetRequests> absent;
  for (const LibraryRequest& request : search.requests) {
    const std::string& name = request.import.name;
    const Os os = os_of(request);
    if (request.found.is_file() || request.found.kind == Destination::Kind::folder ||
        is_system_library(name, os) || is_debug_runtime(name) ||
        is_declared_external(name, search.options.external, os) || is_left_to_dependencies(search, request) ||
        (cuda::is_driver_library(name) && !contains(name, "/"))) {
      continue;
    }
    if (const auto place = place_of_library(search.tree, request)) {
      findings.push_back(unreachable_library(search, request, *place));
    } else {
      absent[os == Os::windows ? lower(name) : name].push_back(&request);
    }
  }
  for (const auto& [name, requests] : absent) findings.push_back(absent_library(search, requests));
  return findings;
}

Findings check_libraries_opened_by_name(const LibrarySearch& search) {
  if (search.is_lone_file()) return {};
  Strings stems;
  for (const InventoryFile* file : search.tree.binaries()) {
    if (file->binary->role == binary::Role::shared_library)
      stems.push_back(LibraryName(file->inner_path).stem);
  }
  for (const std::string& path : search.options.companion) stems.push_back(LibraryName(path).stem);
  const auto is_provided = [&](const std::string& part) {
    return std::ranges::any_of(stems, [&](const std::string& stem) { return glob_match(part, stem); }) ||
           std::ranges::any_of(search.options.external, [&](const std::string& glob) {
             return contains(lower(glob), part.substr(0, part.find('*'))) ||
                    glob_match(glob, "lib" + part + ".so");
           });
  };
  struct Family {
    const InventoryFile* opener = nullptr;  ///< The first of its libraries that misses a part.
    Strings absent;
  };
  std::map<std::string, Family> families;
  for (const InventoryFile* file : search.tree.binaries()) {
    for (const std::string& part : file->binary->opened_by_name) {
      if (is_provided(part)) continue;
      const std::string glob(cuda::find_library_file(file->binary->soname)->opens);
      Strings& absent = families.try_emplace(glob, Family{file}).first->second.absent;
      const std::string name = (file->binary->os == Os::windows ? "" : "lib") + part;
      if (!has(absent, name)) absent.push_back(name);
    }
  }
  Findings findings;
  for (const auto& [glob, family] : families) {
    findings.push_back(
        {Rule(is_provided(glob) ? Rule("missing-part") : Rule("missing-library"), search.reliance()),
         fmt::format("{} opens {} at run time, which the release lacks", family.opener->inner_path,
                     join(family.absent, ", ")),
         "ship them in the same folder (`bundle-runtime: true`)",
         {family.opener->path},
         glob});
  }
  return findings;
}

Findings check_found_libraries(const LibrarySearch& search) {
  Findings findings;
  std::set<std::string> zip_links;
  for (const LibraryRequest& request : search.requests) {
    if (request.found.kind == Destination::Kind::folder) {
      findings.push_back(
          about_library(request, "not-a-library",
                        needs_phrase({&request}) + ", and the loader first finds a folder of that name",
                        "rename the folder"));
    }
    if (request.found.file == nullptr) continue;
    if (auto finding = library_mismatch(request, *request.found.file))
      findings.push_back(std::move(*finding));
    if (search.tree.tree().zip && !search.tree.tree().is_wheel() && request.found.through_link &&
        zip_links.insert(request.import.name).second) {
      findings.push_back(about_library(
          request, Rule("zip-link", Severity::warning),
          needs_phrase({&request}) +
              ", which is a link; Python's zipfile and other extractors unpack it as a short text file",
          "ship a tar, or store the library under the name that is needed"));
    }
  }
  return findings;
}

}  // namespace cuship::audit
