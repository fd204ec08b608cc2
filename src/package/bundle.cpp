#include "package/bundle.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "archive/entry.hpp"
#include "audit/acceptance.hpp"
#include "audit/loader/file_tree.hpp"
#include "audit/loader/system_libraries.hpp"
#include "audit/scan/scan.hpp"
#include "base/interrupt.hpp"
#include "base/mapped_file.hpp"
#include "base/own_folder.hpp"
#include "base/sha256.hpp"
#include "cuda/libraries.hpp"
#include "package/bundle_sources.hpp"

namespace cuship::package {
namespace {

using audit::InventoryFile;

/// A staged file that needs something from the toolkit.
struct BundleUser {
  const InventoryFile* file;
  Strings folders;  ///< Where in the release its loader looks.
};

Strings runpath_folders(const InventoryFile& file) {
  Strings folders;
  for (const std::string& entry : audit::search_path_entries(*file.binary)) {
    const auto expanded = audit::expand_origin(entry, archive::folder_of(file.inner_path));
    if (!expanded) continue;
    std::string folder = to_text(to_path(*expanded).lexically_normal());
    if (folder.ends_with('/')) folder.pop_back();
    if (folder != ".." && !folder.starts_with("../")) folders.push_back(folder == "." ? "" : folder);
  }
  return folders;
}

class Bundler {
 public:
  explicit Bundler(const BundleRequest& request)
      : request_(request),
        sources_(request.library_folders, request.os),
        staged_(audit::scan({request.stage}, {.depth = binary::Depth::headers})),
        stage_(std::move(audit::FileTree::all_of(staged_).front())) {}

  Bundle run() {
    for (const InventoryFile* file : stage_.binaries()) {
      if (file->binary->os == request_.os && want_needs_of(*file->binary, file->inner_path)) {
        users_.push_back({file, folders_searched_by(*file)});
      }
    }
    const std::string folder = best_folder();
    for (; !wanted_.empty(); wanted_.pop_front()) copy(wanted_.front(), folder);
    if (request_.os == Os::linux_os) {
      link_for_other_users(folder);
      for (const BundleUser& user : users_) pass_on_search_path(*user.file);
    }
    std::ranges::sort(bundle_.libraries, {}, &BundledLibrary::path);
    return std::move(bundle_);
  }

 private:
  struct Wanted {
    std::string name;
    std::string needed_by;
  };

  /// Queues the toolkit's libraries that a binary needs. Returns whether there are any.
  bool want_needs_of(const binary::Binary& binary, const std::string& path) {
    Strings names = sources_.opened_by_name(binary.soname);
    for (const binary::Import& import : binary.imports) names.push_back(import.name);
    std::erase_if(names, [&](const std::string& name) {
      return cuda::find_library_file(name) == nullptr || cuda::is_driver_library(name) ||
             name.find_first_of("/\\") != std::string::npos ||
             audit::is_declared_external(name, request_.external, request_.os) ||
             !stage_.paths_named(name, request_.os).empty();
    });
    for (const std::string& name : names) {
      if (asked_.insert(lower(name)).second) wanted_.push_back({name, path});
    }
    return !names.empty();
  }

  /// The folders in which the loader looks for what this file needs. Windows looks beside the program,
  /// whichever DLL is asking.
  Strings folders_searched_by(const InventoryFile& file) const {
    if (request_.os == Os::linux_os) return runpath_folders(file);
    Strings folders;
    for (const InventoryFile* program : stage_.binaries()) {
      if (program->binary->role != binary::Role::executable) continue;
      if (program == &file || file.binary->role != binary::Role::executable) {
        folders.push_back(archive::folder_of(program->inner_path));
      }
    }
    const std::string own = archive::folder_of(file.inner_path);
    return folders.empty() || has(folders, own) ? Strings{own} : folders;
  }

  /// The folder for a library: the one that is searched by the most of the files that need it, or lib/ on a
  /// tie.
  std::string best_folder() const {
    std::map<std::string, int> votes;
    for (const BundleUser& user : users_) {
      for (const std::string& folder : std::set(user.folders.begin(), user.folders.end())) ++votes[folder];
    }
    const auto best = std::ranges::max_element(votes, {}, [](const auto& entry) {
      return std::pair(entry.second, archive::leaf_of(entry.first) == "lib");
    });
    return best == votes.end() ? "lib" : best->first;
  }

  void copy(const Wanted& wanted, const std::string& folder) {
    throw_if_interrupted();
    const auto source = sources_.find(wanted.name);
    if (!source) {
      bundle_.findings.push_back(
          {"missing-library",
           fmt::format("{} needs {}, which the toolkit does not have", wanted.needed_by, wanted.name),
           "install that library into the toolkit, or list it under `external`",
           {},
           wanted.name});
      return;
    }
    BundledLibrary& library = library_for(*source, wanted, folder);
    for (std::size_t index = 0; index + 1 < source->names.size(); ++index) {
      add_link(library, archive::name_in(folder, source->names[index]), source->names[index + 1]);
    }
  }

  BundledLibrary& library_for(const LibrarySource& source, const Wanted& wanted, const std::string& folder) {
    const auto known = std::ranges::find(bundle_.libraries, source.file, &BundledLibrary::source);
    if (known != bundle_.libraries.end()) return *known;

    const MappedFile mapped(source.file);
    const BundledLibrary library{.name = wanted.name,
                                 .path = archive::name_in(folder, source.names.back()),
                                 .source = source.file,
                                 .needed_by = wanted.needed_by,
                                 .bytes = mapped.bytes().size(),
                                 .sha256 = sha256(mapped.bytes())};
    const binary::Binary contents = read_library(source.file, mapped.bytes());
    if (want_needs_of(contents, library.path) && !contents.runpath && !contents.rpath)
      pathless_.push_back(wanted.name);
    const fs::path target = request_.destination / to_path(library.path);
    create_own_subfolder(target.parent_path());
    fs::remove(target);
    fs::copy_file(source.file, target);
    if (!cuda::find_library_file(wanted.name)->is_redistributable) {
      bundle_.findings.push_back(
          {"not-redistributable",
           wanted.name + " was bundled, and the toolkit's licence does not list it as redistributable",
           "check its licence, or list it under `external`",
           {},
           wanted.name});
    }
    return bundle_.libraries.emplace_back(library);
  }

  void add_link(BundledLibrary& library, const std::string& path, const std::string& target) const {
    if (has(library.links, path)) return;
    const fs::path link = request_.destination / to_path(path);
    create_own_subfolder(link.parent_path());
    fs::remove(link);
    fs::create_symlink(to_path(target), link);
    library.links.push_back(path);
  }

  /// $ORIGIN is the folder of the link that a library was found through, so every library gets one there.
  void link_for_other_users(const std::string& folder) {
    Strings served{folder};
    for (const BundleUser& user : users_) {
      if (user.folders.empty() || std::ranges::find_first_of(user.folders, served) != user.folders.end())
        continue;
      const std::string& other = served.emplace_back(user.folders.front());
      for (BundledLibrary& library : bundle_.libraries) {
        const fs::path way = to_path("/" + library.path).lexically_relative(to_path("/" + other));
        add_link(library, archive::name_in(other, library.name), to_text(way));
      }
    }
  }

  /// libnvrtc has no search path with which to find its builtins, and may not be given one. It inherits the
  /// RPATH of the file that loads it, though not a RUNPATH.
  void pass_on_search_path(const InventoryFile& file) {
    const auto& imports = file.binary->imports;
    const auto import = std::ranges::find_first_of(imports, pathless_, {}, &binary::Import::name);
    if (import == imports.end() || !file.binary->runpath ||
        cuda::find_library_file(file.inner_path) != nullptr)
      return;
    request_.editor.turn_runpath_into_rpath(request_.stage / to_path(file.inner_path), *file.binary);
    bundle_.findings.push_back(
        {"inherited-rpath",
         fmt::format("the RUNPATH of {} became an RPATH, so that {} finds the libraries beside it",
                     file.inner_path, import->name),
         "",
         {},
         file.inner_path});
  }

  const BundleRequest& request_;
  LibrarySources sources_;
  audit::Inventory staged_;
  audit::FileTree stage_;
  std::vector<BundleUser> users_;
  std::deque<Wanted> wanted_;
  std::set<std::string> asked_;
  Strings pathless_;  ///< Bundled libraries that need others and have no search path.
  Bundle bundle_;
};

}  // namespace

Strings Bundle::paths() const {
  Strings all;
  for (const BundledLibrary& library : libraries) {
    all.push_back(library.path);
    all.insert(all.end(), library.links.begin(), library.links.end());
  }
  return all;
}

Bundle bundle_runtime(const BundleRequest& request) {
  try {
    return Bundler(request).run();
  } catch (const fs::filesystem_error& error) {
    throw Error(Failure::system,
                fmt::format("cannot bundle {}: {}", to_text(error.path1()), error.code().message()));
  }
}

Bundle bundle_runtime(const plan::Plan& plan, const plan::Artifact& artifact) {
  Bundle bundle = bundle_runtime({artifact.bundles_for.value(), artifact.stage,
                                  plan.facts.toolkit.value().library_folders, plan.variant.os,
                                  plan.variant.external, SearchPathEditor(plan.facts.patchelf)});
  bundle.findings = audit::apply_acceptances(bundle.findings, plan.variant.accept);
  return bundle;
}

}  // namespace cuship::package
