#include "audit/loader/library_search.hpp"

#include <algorithm>
#include <deque>

#include "archive/entry.hpp"
#include "base/interrupt.hpp"
#include "cuda/libraries.hpp"

namespace cuship::audit {
namespace {

std::string loader_key(const binary::Binary& importer, const std::string& name) {
  return importer.os == Os::windows ? lower(name) : name;
}

class SimulatedLoader {
 public:
  explicit SimulatedLoader(const FileTree& tree) : tree_(tree) {}

  std::vector<LibraryRequest> run() {
    std::set<std::string> imported;
    for (const InventoryFile* file : tree_.binaries()) {
      for (const binary::Import& import : file->binary->imports) imported.insert(lower(import.name));
      if (file->binary->role == binary::Role::executable) load(*file);
    }
    // Libraries that no file imports are loaded first, since they may make others reachable.
    for (const bool named : {false, true}) {
      for (const InventoryFile* file : tree_.binaries()) {
        if (file->binary->role != binary::Role::shared_library || reached_.contains(file)) continue;
        const bool is_named = imported.contains(lower(file->binary->soname)) ||
                              imported.contains(lower(archive::leaf_of(file->inner_path)));
        if (is_named == named) load(*file);
      }
    }
    return std::move(requests_);
  }

 private:
  struct Loading {
    const InventoryFile* file;
    std::string origin;  ///< The folder that it was found in, which a link does not change.
    Strings inherited;   ///< Folders from the RPATHs of the files that led to it.
  };

  struct Hit {
    Destination destination;
    std::string path;
  };

  void load(const InventoryFile& root) {
    throw_if_interrupted();
    const std::string root_folder = archive::folder_of(tree_.place_of(root.inner_path));
    std::map<std::string, Destination> loaded;
    if (root.binary->os != Os::windows) loaded[root.binary->soname] = {Destination::Kind::file, &root};
    std::set<const InventoryFile*> seen{&root};
    for (std::deque<Loading> queue{{&root, root_folder, {}}}; !queue.empty(); queue.pop_front()) {
      const Loading& current = queue.front();
      const binary::Binary& importer = *current.file->binary;
      reached_.insert(current.file);
      const Strings folders = importer.os == Os::windows ? Strings{root_folder} : search_folders(current);
      for (const binary::Import& import : requests_of(*current.file, root)) {
        const std::string key = loader_key(importer, import.name);
        const Hit hit = loaded.contains(key) ? Hit{loaded[key]} : find(current, import.name, folders);
        record({current.file, import, &root, hit.destination, program_libraries_.contains(key)});
        if (hit.destination.is_file()) loaded[key] = hit.destination;
        const InventoryFile* file = hit.destination.file;
        if (file == nullptr || !file->binary || !seen.insert(file).second) continue;
        if (importer.os != Os::windows) loaded.emplace(file->binary->soname, hit.destination);
        queue.push_back({file, archive::folder_of(hit.path), importer.runpath ? current.inherited : folders});
      }
    }
    if (root.binary->role != binary::Role::executable) return;
    for (const auto& [name, destination] : loaded) program_libraries_.insert(name);
  }

  /// The libraries that a file asks for: its imports, and the tree's libraries that it opens by name, for
  /// which the same search applies.
  std::vector<binary::Import> requests_of(const InventoryFile& file, const InventoryFile& root) const {
    std::vector<binary::Import> requests = file.binary->imports;
    const cuda::LibraryFile* library = cuda::find_library_file(file.binary->soname);
    if (&file == &root || library == nullptr || library->opens.empty()) return requests;
    for (const InventoryFile* other : tree_.binaries()) {
      if (cuda::opens_by_name(file.binary->soname, other->binary->soname))
        requests.push_back({other->binary->soname});
    }
    return requests;
  }

  Strings search_folders(const Loading& loading) const {
    Strings folders;
    for (const std::string& entry : search_path_entries(*loading.file->binary)) {
      if (auto folder = expand_origin(entry, loading.origin)) folders.push_back(std::move(*folder));
      if (tree_.is_rooted() && entry.starts_with('/')) folders.push_back(entry.substr(1));
    }
    if (tree_.is_rooted())
      folders.insert(folders.end(),
                     {"usr/lib/x86_64-linux-gnu", "usr/lib/aarch64-linux-gnu", "usr/lib", "usr/local/lib"});
    if (loading.file->binary->runpath) return folders;
    for (const std::string& folder : loading.inherited) {
      if (!has(folders, folder)) folders.push_back(folder);
    }
    return folders;
  }

  Strings candidates(const Loading& loading, const std::string& name, const Strings& folders) const {
    Strings paths;
    if (loading.file->binary->os == Os::windows) {
      paths = tree_.paths_named(name, Os::windows);
      std::erase_if(paths, [&](const std::string& path) { return !has(folders, archive::folder_of(path)); });
    } else if (!contains(name, "/")) {
      for (const std::string& folder : folders) paths.push_back(archive::name_in(folder, name));
    } else if (auto path = expand_origin(name, loading.origin)) {
      paths.push_back(std::move(*path));
    }
    return paths;
  }

  /// The loader passes over a library for another CPU. If there is no other, that one is what to report.
  Hit find(const Loading& loading, const std::string& name, const Strings& folders) const {
    Hit for_other_cpu;
    for (const std::string& path : candidates(loading, name, folders)) {
      const Destination destination = tree_.resolve(path);
      // A folder of the library's name ends the search, since the loader can open it.
      if (destination.kind == Destination::Kind::folder && loading.file->binary->os != Os::windows)
        return {destination, path};
      if (!destination.is_file()) continue;
      const InventoryFile* file = destination.file;
      if (file == nullptr || !file->binary || file->binary->cpu == loading.file->binary->cpu)
        return {destination, path};
      for_other_cpu = {destination, path};
    }
    return for_other_cpu;
  }

  void record(LibraryRequest request) {
    const auto [entry, is_new] =
        index_.emplace(std::pair(request.importer, request.import.name), requests_.size());
    if (is_new) {
      requests_.push_back(std::move(request));
    } else if (requests_[entry->second].found.is_file() && !request.found.is_file()) {
      requests_[entry->second] = std::move(request);
    }
  }

  const FileTree& tree_;
  std::set<const InventoryFile*> reached_;
  std::set<std::string> program_libraries_;
  std::map<std::pair<const InventoryFile*, std::string>, std::size_t> index_;
  std::vector<LibraryRequest> requests_;
};

}  // namespace

std::vector<LibraryRequest> search_libraries(const FileTree& tree) { return SimulatedLoader(tree).run(); }

bool is_loadable(const binary::Binary& binary) {
  return binary.role == binary::Role::executable || binary.role == binary::Role::shared_library;
}

}  // namespace cuship::audit
