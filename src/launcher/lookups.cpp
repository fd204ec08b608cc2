#include "launcher/lookups.hpp"

#include "base/sha256.hpp"
#include "cache/entry.hpp"

namespace cuship::launcher {
namespace {

using Kind = Lookup::Kind;

constexpr std::int64_t one_second = 1'000'000'000;

/// Tools read these, but they change no result. Programs and libraries have lookups of their own, and the
/// caller knows what a result records of the working folder.
bool is_of_no_account(const std::string& variable) {
  constexpr std::string_view names[] = {"PATH",    "LD_LIBRARY_PATH", "PWD",  "TMPDIR", "TMP",    "TEMP",
                                        "TEMPDIR", "MAKEFLAGS",       "HOME", "TERM",   "COLUMNS"};
  return has(names, variable);
}

std::string trimmed_folder(std::string path) {
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

/// A preprocessor looks at each folder of its search path when it starts, which shows the compiler's built-in
/// folders too. Each path that it later tried below one of them gives the name of a header that it searched
/// for.
Strings header_names_in(const Sightings& seen, const IncludeFolders& folders) {
  std::set<std::string, std::less<>> roots;
  for (const auto& [option, folder] : folders) roots.insert(trimmed_folder(folder));
  for (const auto& [path, sighting] : seen.paths) {
    if (sighting.by_preprocessor && sighting.found && !sighting.read) roots.insert(trimmed_folder(path));
  }
  std::set<std::string_view> names;
  for (const auto& [path, sighting] : seen.paths) {
    if (!sighting.by_preprocessor) continue;
    const std::string_view text = path;
    for (std::size_t slash = text.find('/', 1); slash < text.size() - 1; slash = text.find('/', slash + 1)) {
      if (text[slash + 1] != '/' && roots.contains(text.substr(0, text.find_last_not_of('/', slash) + 1)))
        names.insert(text.substr(slash + 1));
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace

IncludeFolders take_include_folders(compiler::Arguments& arguments) {
  IncludeFolders folders;
  std::erase_if(arguments, [&](const compiler::Argument& argument) {
    // -I- splits the search path, and a folder that starts with = or $ is not the path that it seems.
    const bool is_folder = argument.has(compiler::Option::include_folder) && !argument.value.empty() &&
                           argument.value.find_first_of("-=") != 0 &&
                           argument.value.find_first_of("$`\\") == std::string::npos;
    for (std::string& folder : is_folder ? argument.values() : Strings{})
      folders.emplace_back(argument.option->name, std::move(folder));
    return is_folder;
  });
  return folders;
}

void add_as_seen(const std::vector<Lookup>& lookups, Sightings& seen) {
  for (const auto& [kind, subject, answer] : lookups) {
    if (kind == Kind::variable || kind == Kind::program || kind == Kind::library) {
      (kind == Kind::variable ? seen.variables : (kind == Kind::program ? seen.programs : seen.libraries))
          .insert(subject);
      continue;
    }
    Sightings::Path& path = seen.paths[subject];
    if (kind == Kind::header || kind == Kind::path) (answer.empty() ? path.absent : path.found) = true;
    path.by_preprocessor = path.by_preprocessor || kind == Kind::header;
    path.followed = path.followed || kind == Kind::real_path;
    path.listed = path.listed || kind == Kind::listing;
  }
}

Surroundings::Surroundings(cache::Digests& digests, Environment environment, const fs::path& folder)
    : digests_(digests),
      environment_(std::move(environment)),
      base_(folder.empty() ? "" : to_text(folder) + "/") {}

void Surroundings::start_afresh() {
  states_.clear();
  real_folders_.clear();
  first_by_inode_.clear();
  first_by_contents_.clear();
}

const FileState& Surroundings::state_of(const std::string& path) {
  static const FileState absent;
  if (const auto known = states_.find(path); known != states_.end()) return known->second;
  // Most absent paths lie below a few absent folders, which saves asking for each.
  const std::size_t slash = path.rfind('/');
  if (slash != std::string::npos && slash > 0 &&
      state_of(path.substr(0, slash)).kind == FileState::Kind::absent)
    return absent;
  return states_.emplace(path, file_state(full(path))).first->second;
}

/// `#pragma once` takes two paths for one header if they lead to one file or, in GCC, to files with the same
/// contents and date. Two include folders that are the same count once. So the answer names any earlier path
/// of that kind.
std::string Surroundings::answer_for_path(const std::string& path, bool is_header) {
  const FileState& state = state_of(path);
  if (state.kind == FileState::Kind::absent) return {};
  const bool is_file = state.kind == FileState::Kind::file;
  std::string digest = is_file ? digests_.of(full(path), state) : "folder";
  if (digest.empty() || state.kind == FileState::Kind::other) return "unreadable";
  if (is_file && !is_header) return digest;
  const auto [same, is_first] = first_by_inode_.try_emplace({state.device, state.inode}, path);
  if (!is_first) return digest + " is " + same->second;
  if (!is_file || state.size == 0) return digest;
  const auto [alike, is_unique] = first_by_contents_.try_emplace({digest, state.modified / one_second}, path);
  return is_unique ? digest : digest + " like " + alike->second;
}

std::string Surroundings::real_path_of(const std::string& path) {
  const FileState& state = state_of(path);
  const std::size_t name = path.rfind('/') + 1;
  std::error_code absent;
  std::string real;
  if (state.kind == FileState::Kind::file && !state.is_link) {
    const auto [folder, is_new] = real_folders_.try_emplace(path.substr(0, name));
    if (is_new) folder->second = to_text(fs::canonical(to_path(full(folder->first + ".")), absent) / "");
    real = folder->second + path.substr(name);
  } else {
    real = to_text(fs::canonical(to_path(full(path)), absent));
  }
  // GCC takes a header's real path only if that is the shorter one. So a relative path serves in any
  // checkout.
  return real == path || (!path.starts_with('/') && real.size() >= path.size()) ? "" : real;
}

std::string Surroundings::search(const char* variable, const std::string& name) const {
  if (!environment_.contains(variable) || environment_.at(variable).empty()) return {};
  for (const std::string& folder : split_exactly(environment_.at(variable), ':')) {
    const std::string path = full((folder.empty() ? "." : folder) + "/" + name);
    if (file_state(path).kind != FileState::Kind::file) continue;
    std::error_code gone;
    return to_text(fs::canonical(to_path(path), gone));
  }
  return {};
}

std::string Surroundings::answer(Kind kind, const std::string& subject) {
  switch (kind) {
    case Kind::header:
    case Kind::path:
      return answer_for_path(subject, kind == Kind::header);
    case Kind::real_path:
      return real_path_of(subject);
    case Kind::program:
      return search("PATH", subject);
    case Kind::library:
      return search("LD_LIBRARY_PATH", subject);
    case Kind::variable:
      return environment_.contains(subject) ? sha256(environment_.at(subject)) : "";
    case Kind::listing:
      break;
  }
  std::set<std::string> names;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(to_path(full(subject)), unreadable))
    names.insert(to_text(entry.path().filename()));
  return cache::key_of({names.begin(), names.end()});
}

bool Surroundings::is_idle(const std::string& folder, const Strings& header_names) {
  const std::string start = trimmed_folder(folder) + "/";
  return std::ranges::all_of(header_names, [&](const std::string& name) {
    return state_of(start + name).kind == FileState::Kind::absent;
  });
}

bool Surroundings::is_as_seen(const std::string& path, const Sightings::Path& sighting, std::int64_t start) {
  const FileState& state = state_of(path);
  if (state.kind == FileState::Kind::absent) return !sighting.found;
  if (sighting.absent || sighting.read_in_two_states) return false;
  if (state.kind == FileState::Kind::folder) return true;
  if (state.kind == FileState::Kind::other || state.changed > start) return false;
  // On a file system that counts whole seconds, an edit after the start can bear a time before it.
  if (state.changed % one_second == 0 && state.changed + 2 * one_second > start) return false;
  return !sighting.read || std::tie(state.inode, state.size, state.modified) ==
                               std::tie(sighting.read->inode, sighting.read->size, sighting.read->modified);
}

std::optional<Lookups> Surroundings::record(const Sightings& seen, const IncludeFolders& folders) {
  start_afresh();
  const auto changed = [&](const std::string& path) {
    changed_path_ = path;
    return std::nullopt;
  };
  Lookups lookups{.folders = folders};
  lookups.header_names = header_names_in(seen, folders);
  std::set<std::string> idle;
  for (const IncludeFolder& folder : folders) {
    if (is_idle(folder.second, lookups.header_names)) {
      idle.insert(trimmed_folder(folder.second));
    } else {
      lookups.busy_folders.push_back(folder);
    }
  }
  for (const std::string& name : seen.variables) {
    if (!is_of_no_account(name)) lookups.list.push_back({Kind::variable, name});
  }
  for (const auto& [path, sighting] : seen.paths) {
    if (!is_as_seen(path, sighting, seen.start)) return changed(path);
    const bool is_file = state_of(path).kind == FileState::Kind::file;
    std::vector<Lookup>& list = !is_file && idle.contains(trimmed_folder(path)) && sighting.found
                                    ? lookups.idle_folders
                                    : lookups.list;
    list.push_back({is_file && sighting.read && sighting.by_preprocessor ? Kind::header : Kind::path, path});
    if (sighting.followed) list.push_back({Kind::real_path, path});
    if (sighting.listed) list.push_back({Kind::listing, path});
  }
  for (const std::string& name : seen.programs) lookups.list.push_back({Kind::program, name});
  for (const std::string& name : seen.libraries) lookups.list.push_back({Kind::library, name});
  // Headers change most often, so a record that no longer holds is found out soonest by them.
  std::ranges::stable_partition(lookups.list,
                                [](const Lookup& lookup) { return lookup.kind == Kind::header; });
  for (std::vector<Lookup>* list : {&lookups.list, &lookups.idle_folders}) {
    for (Lookup& lookup : *list) {
      lookup.answer = answer(lookup.kind, lookup.subject);
      if (lookup.kind == Kind::header && lookup.answer == "unreadable") return changed(lookup.subject);
    }
  }
  return lookups;
}

bool Surroundings::hold(const Lookups& lookups, const IncludeFolders& folders) {
  start_afresh();
  states_.reserve(lookups.list.size());
  const auto holds = [&](const Lookup& lookup) {
    return answer(lookup.kind, lookup.subject) == lookup.answer;
  };
  if (!std::ranges::all_of(lookups.list, holds)) return false;
  if (folders == lookups.folders && std::ranges::all_of(lookups.idle_folders, holds)) return true;
  IncludeFolders busy = folders;
  std::erase_if(busy,
                [&](const IncludeFolder& folder) { return is_idle(folder.second, lookups.header_names); });
  return busy == lookups.busy_folders;
}

bool Surroundings::have_same_files(const Lookups& lookups) {
  return std::ranges::all_of(lookups.list, [&](const Lookup& lookup) {
    return lookup.kind != Kind::header ||
           digests_.of(full(lookup.subject), state_of(lookup.subject)) == lookup.digest();
  });
}

}  // namespace cuship::launcher
