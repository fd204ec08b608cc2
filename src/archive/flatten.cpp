#include "archive/flatten.hpp"

#include <fmt/format.h>

#include "archive/links.hpp"
#include "base/error.hpp"
#include "base/library_name.hpp"
#include "base/text.hpp"

namespace cuship::archive {
namespace {

/// For each file that links lead to, all of its names: its own, then theirs.
std::map<std::string, Strings> linked_files(const Entries& entries, const LinkResolver& resolver) {
  std::map<std::string, Strings> names;
  for (const Entry& entry : entries) {
    if (entry.type != EntryType::link) continue;
    const std::string end = resolver.follow(entry).name;
    if (!resolver.is_folder(end)) names.try_emplace(end, Strings{end}).first->second.push_back(entry.name);
  }
  return names;
}

/// The file name by which the loader asks for `file`. Empty unless it is a library that has such a name.
std::string loader_leaf(const Entry& file, const Strings& names, const LoaderName& loader_name) {
  if (loader_name) return leaf_of(loader_name(file.source));
  for (const std::string& name : names) {
    const LibraryName library(name);
    if (library.kind == LibraryName::Kind::shared_object && parse_integer(library.version))
      return leaf_of(name);
  }
  return {};
}

/// Which of its `names` a file keeps.
Strings names_to_keep(const Strings& names, const std::string& leaf, const LinkResolver& resolver) {
  if (leaf.empty()) return names;
  Strings kept;
  std::copy_if(names.begin(), names.end(), std::back_inserter(kept),
               [&](const std::string& name) { return leaf_of(name) == leaf; });
  if (!kept.empty()) return kept;
  const std::string renamed = name_in(folder_of(names[0]), leaf);
  return resolver.find(renamed) == nullptr && !resolver.is_folder(renamed) ? Strings{renamed} : names;
}

Findings flatten_file_links(Entries& entries, const LoaderName& loader_name) {
  const LinkResolver resolver(entries);
  Findings findings;
  Entries flat;
  std::set<std::string> replaced;
  for (const auto& [file, names] : linked_files(entries, resolver)) {
    const Entry& original = *resolver.find(file);
    const Strings kept = names_to_keep(names, loader_leaf(original, names, loader_name), resolver);
    for (const std::string& name : kept) flat.emplace_back(original).name = name;
    replaced.insert(names.begin(), names.end());
    Strings dropped = names;
    std::erase_if(dropped, [&](const std::string& name) { return has(kept, name); });
    if (dropped.empty()) continue;
    findings.push_back({"links-flattened",
                        fmt::format("stored {} and left out {}", join(kept, ", "), join(dropped, ", ")),
                        "",
                        {},
                        kept[0]});
  }
  for (const Entry& entry : entries) {
    if (!replaced.contains(entry.name)) flat.push_back(entry);
  }
  entries = std::move(flat);
  return findings;
}

/// Adds a copy of the folder that `link` leads to, as `name`. `open` holds the folders being copied.
void copy_linked_folder(const Entry& link, const std::string& name, const Entries& entries,
                        const LinkResolver& resolver, Strings open, Entries& flat) {
  const std::string folder = name_in(resolver.follow(link).name, "");
  if (link.name.starts_with(folder) || has(open, folder)) {
    throw Error(Failure::input,
                fmt::format("the link {} -> {} leads back to itself, so it cannot become a copy", link.name,
                            link.target),
                "remove the link, or keep links in the archive");
  }
  open.push_back(folder);
  flat.push_back({.name = name, .type = EntryType::folder, .mode = 0755});
  for (const Entry& entry : entries) {
    if (!entry.name.starts_with(folder)) continue;
    const std::string copy = name_in(name, entry.name.substr(folder.size()));
    if (entry.type == EntryType::link) {
      copy_linked_folder(entry, copy, entries, resolver, open, flat);
    } else {
      flat.emplace_back(entry).name = copy;
    }
  }
}

}  // namespace

Findings flatten_links(Entries& entries, const LoaderName& loader_name) {
  Findings findings = flatten_file_links(entries, loader_name);
  const LinkResolver resolver(entries);
  Entries flat;
  for (const Entry& entry : entries) {
    if (entry.type == EntryType::link) {
      copy_linked_folder(entry, entry.name, entries, resolver, {}, flat);
    } else {
      flat.push_back(entry);
    }
  }
  sort_by_name(flat);
  entries = std::move(flat);
  return findings;
}

Findings check_library_links(const Entries& entries, const LoaderName& loader_name) {
  const LinkResolver resolver(entries);
  Findings findings;
  for (const auto& [file, names] : linked_files(entries, resolver)) {
    const std::string leaf = loader_leaf(*resolver.find(file), names, loader_name);
    for (const std::string& name : names) {
      if (name == file || leaf_of(name) != leaf) continue;
      findings.push_back(
          {"zip-library-link",
           fmt::format("the loader asks for {}, a link in the zip; Python's zipfile, jar and Expand-Archive "
                       "unpack it as a text file, and loading fails with \"file too short\"",
                       name),
           "ship a tar format, or use --flatten-links (in a matrix, links: flatten)",
           {},
           name});
    }
  }
  return findings;
}

}  // namespace cuship::archive
