#include "audit/loader/file_tree.hpp"

#include "archive/entry.hpp"
#include "audit/loader/dependencies.hpp"

namespace cuship::audit {
namespace {

constexpr int most_link_hops = 40;  // As in Linux.

/// Puts the parts of `path` on the stack so that the first comes off first.
void push_path_parts(Strings& stack, std::string_view path) {
  while (!path.empty()) {
    const std::size_t slash = path.rfind('/');
    const std::string_view part = path.substr(slash + 1);
    if (!part.empty() && part != ".") stack.emplace_back(part);
    path = path.substr(0, slash == std::string_view::npos ? 0 : slash);
  }
}

std::string plain_inner_path(std::string_view path) {
  Strings parts;
  push_path_parts(parts, path);
  return join({parts.rbegin(), parts.rend()}, "/");
}

}  // namespace

std::vector<FileTree> FileTree::all_of(const Inventory& inventory, const Strings& companion) {
  std::vector<FileTree> trees(inventory.trees.size());
  for (std::size_t index = 0; index < trees.size(); ++index) {
    trees[index].tree_ = &inventory.trees[index];
    // A wheel is installed by itself, wherever it was found.
    if (inventory.trees[index].is_wheel()) continue;
    for (const Strings* paths : {&companion, &inventory.trees[index].companion}) {
      for (const std::string& path : *paths) trees[index].add_companion(plain_inner_path(path));
    }
  }
  for (const InventoryFile& file : inventory.files) {
    FileTree& tree = trees.at(file.tree);
    const std::string path = tree.place_of(file.inner_path);
    // conda does not install a package's recipe and tests.
    if (tree.tree().package && !tree.tree().is_wheel() && path.starts_with("info/")) continue;
    tree.file_at_[path] = &file;
    tree.add_name(path);
    if (file.binary) tree.binaries_.push_back(&file);
    if (!file.config_paths.empty()) tree.configs_.push_back(&file);
  }
  for (const InventoryLink& link : inventory.links) {
    FileTree& tree = trees.at(link.tree);
    const std::string path = tree.place_of(link.inner_path);
    tree.link_at_[path] = &link;
    tree.add_name(path);
    tree.links_.push_back(&link);
  }
  for (const InventoryFolder& folder : inventory.folders) {
    FileTree& tree = trees.at(folder.tree);
    tree.folders_.insert(tree.place_of(folder.inner_path));
  }
  for (FileTree& tree : trees) {
    if (const auto& package = tree.tree().package) tree.add_dependencies(*package);
  }
  return trees;
}

std::string FileTree::place_of(std::string_view inner_path) const {
  std::string path = plain_inner_path(inner_path);
  if (!tree_->is_wheel()) return path;
  const Strings parts = split_exactly(path, '/');
  if (parts.size() < 3 || !parts[0].ends_with(".data")) return archive::name_in(site_packages, path);
  const std::map<std::string, std::string_view> schemes = {
      {"data", ""}, {"scripts", "bin"}, {"headers", "include"}};
  return archive::name_in(schemes.contains(parts[1]) ? schemes.at(parts[1]) : site_packages,
                          join({parts.begin() + 2, parts.end()}, "/"));
}

void FileTree::add_companion(const std::string& path) {
  if (file_at_.emplace(path, nullptr).second) add_name(path);
}

void FileTree::add_dependencies(const Package& package) {
  for (const InventoryFile* file : binaries_) {
    for (const binary::Import& import : file->binary->imports) {
      for (const std::string& folder : supply_of(package, import.name, {}).folders)
        add_companion(archive::name_in(folder, import.name));
    }
  }
}

void FileTree::add_name(const std::string& path) {
  paths_by_lower_name_.emplace(lower(archive::leaf_of(path)), path);
  std::string folder = archive::folder_of(path);
  while (!folder.empty() && folders_.insert(folder).second) folder = archive::folder_of(folder);
}

Destination FileTree::resolve(std::string_view inner_path) const {
  using Kind = Destination::Kind;
  Strings pending;
  push_path_parts(pending, inner_path);
  std::string here;
  bool through_link = false;
  for (int hops = 0; !pending.empty();) {
    const std::string part = std::move(pending.back());
    pending.pop_back();
    if (part == "..") {
      if (here.empty()) return {Kind::outside};
      here = archive::folder_of(here);
      continue;
    }
    const bool is_pythons = tree_->is_wheel() && here == "lib" && part.starts_with("python3.");
    std::string next = archive::name_in(here, is_pythons ? "python3" : part);
    if (const auto link = link_at_.find(next); link != link_at_.end()) {
      const InventoryLink& found = *link->second;
      if (++hops > most_link_hops || found.target.empty()) return {};
      if (found.target.starts_with('/') && !is_rooted()) return {Kind::outside};
      if (found.hard || found.target.starts_with('/')) here.clear();
      through_link = through_link || !found.hard;
      push_path_parts(pending, found.target);
    } else if (const auto file = file_at_.find(next); file != file_at_.end()) {
      if (!pending.empty()) return {};
      return {file->second != nullptr ? Kind::file : Kind::companion, file->second, through_link};
    } else if (folders_.contains(next)) {
      here = std::move(next);
    } else {
      return {};
    }
  }
  return {Kind::folder, nullptr, through_link};
}

Strings FileTree::paths_named(std::string_view name, Os os) const {
  Strings paths;
  const auto [first, last] = paths_by_lower_name_.equal_range(lower(name));
  for (auto entry = first; entry != last; ++entry) {
    if (os == Os::windows || archive::leaf_of(entry->second) == name) paths.push_back(entry->second);
  }
  return paths;
}

Strings search_path_entries(const binary::Binary& binary) {
  const std::optional<std::string>& list = binary.runpath ? binary.runpath : binary.rpath;
  return list ? split_exactly(*list, ':') : Strings{};
}

std::string entry_leading_to(const std::string& folder, const std::string& origin) {
  const std::string way = to_text(to_path("/" + folder).lexically_relative(to_path("/" + origin)));
  return way == "." ? "$ORIGIN" : "$ORIGIN/" + way;
}

std::optional<std::string> expand_origin(std::string_view entry, const std::string& origin) {
  for (const std::string_view token : {"$ORIGIN", "${ORIGIN}"}) {
    if (!entry.starts_with(token)) continue;
    const std::string_view rest = entry.substr(token.size());
    if (rest.empty() || rest.starts_with('/')) return plain_inner_path(origin + std::string(rest));
  }
  return std::nullopt;
}

}  // namespace cuship::audit
