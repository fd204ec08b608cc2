#include "manifest/release_folder.hpp"

#include "base/sha256.hpp"
#include "plan/plan.hpp"

namespace cuship::manifest {
namespace {

constexpr const char* incoming_start = ".cuship-incoming-";
constexpr const char* ready_name = ".cuship-ready";
// Beside the release's files, the hidden folder has their checksums, those of the files that are to go, and
// the files that they replace.
constexpr const char* own_sums_name = ".cuship-sums";
constexpr const char* dropped_name = ".cuship-dropped";
constexpr const char* earlier_name = ".cuship-earlier";

bool is_real_folder(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_directory(fs::symlink_status(path, unreadable));
}

bool is_there(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

std::vector<fs::path> incoming_folders(const fs::path& folder) {
  std::vector<fs::path> found;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
    if (to_text(entry.path().filename()).starts_with(incoming_start)) found.push_back(entry.path());
  }
  return found;
}

/// The archives come first, so that a new manifest or checksum never names a file that is not there yet.
std::vector<fs::path> order_of_moves(const Checksums& sums) {
  std::vector<fs::path> names;
  for (const auto& [name, sum] : sums) names.push_back(to_path(name).filename());
  std::stable_partition(names.begin(), names.end(),
                        [](const fs::path& name) { return !to_text(name).ends_with(plan::manifest_suffix); });
  names.emplace_back(plan::checksums_name);
  return names;
}

/// The rename comes first, so that a process killed in the deleting leaves nothing that looks complete.
void discard_ready_folder(const fs::path& folder) {
  const fs::path aside = folder / (incoming_start + random_token());
  fs::rename(folder / ready_name, aside);
  remove_tree(aside);
}

/// These go last, so that no manifest or checksum names a file that has gone.
void remove_dropped(const fs::path& folder, const Checksums& dropped) {
  for (const auto& [name, sum] : dropped) {
    const fs::path file = folder / to_path(name).filename();
    if (fs::is_regular_file(file) && sha256_file(file) == sum) fs::remove(file);
  }
}

void move_the_rest(const fs::path& folder) {
  const fs::path ready = folder / ready_name;
  const Checksums sums = read_checksums(read_file(ready / own_sums_name));
  const Checksums dropped =
      read_checksums(is_there(ready / dropped_name) ? read_file(ready / dropped_name) : "");
  // The user may have added lines since.
  if (is_there(ready / plan::checksums_name)) {
    write_file(ready / plan::checksums_name, merged_checksums(folder, sums, dropped));
    flush_to_disk(ready / plan::checksums_name);
  }
  for (const fs::path& name : order_of_moves(sums)) {
    if (is_there(ready / name)) fs::rename(ready / name, folder / name);
  }
  flush_to_disk(folder);
  remove_dropped(folder, dropped);
  discard_ready_folder(folder);
}

Finding cut_short(const fs::path& folder, const Error& cause) {
  const Finding& why = cause.findings().front();
  return {
      "release-cut-short",
      "the writing of a release here was cut short, so its files may not belong together, and it cannot be "
      "finished: " +
          why.location.file + ": " + why.message,
      "fix that, and run `cuship verify` as a user who may write here",
      {to_text(folder)}};
}

/// Runs `work`, and returns what it threw.
std::optional<Error> failure_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;
    return error;
  } catch (const fs::filesystem_error& problem) {
    return file_error(problem);
  }
  return std::nullopt;
}

/// The caller holds the lock. Returns whether it has completed a release.
bool recover_locked_folder(const fs::path& folder) {
  for (const fs::path& incoming : incoming_folders(folder)) remove_tree(incoming);
  if (!is_real_folder(folder / ready_name)) return false;
  move_the_rest(folder);
  return true;
}

/// The earlier file is kept by a hard link, so that its own name never goes missing. Not every file system
/// has hard links, and Linux refuses one to another user's file.
void keep_earlier_file(const fs::path& file, const fs::path& kept) {
  std::error_code refused;
  fs::create_hard_link(file, kept, refused);
  if (refused) fs::rename(file, kept);
}

/// Each step leaves a state from which move_the_rest() can still go forward.
void move_back(const fs::path& folder, const std::vector<fs::path>& names) {
  const fs::path ready = folder / ready_name;
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    if (!is_there(ready / *name)) fs::rename(folder / *name, ready / *name);
    if (is_there(ready / earlier_name / *name) && !is_there(folder / *name))
      fs::rename(ready / earlier_name / *name, folder / *name);
  }
  discard_ready_folder(folder);
}

Error not_written(const fs::path& file, const std::string& cause) {
  return {Failure::system,
          "cannot write the release: " + cause,
          "check the folder's permissions and free space; what it held is as it was",
          {to_text(file)}};
}

}  // namespace

void require_writable_out(const fs::path& folder) {
  if (const std::error_code denial = write_denial(fs::absolute(folder))) {
    throw Error(Failure::system, "cannot write to the output folder: " + denial.message(),
                "check its permissions, or name another with --out", {to_text(folder)});
  }
}

Findings recover_release_folder(const fs::path& folder) {
  if (!is_real_folder(folder / ready_name) && incoming_folders(folder).empty()) return {};
  bool completed = false;
  const auto failure = failure_of([&] {
    const FileLock lock(folder / plan::release_lock_name);
    completed = recover_locked_folder(folder);
  });
  if (failure && is_real_folder(folder / ready_name)) return {cut_short(folder, *failure)};
  if (!completed) return {};
  return {{Rule("release-cut-short", Severity::note),
           "the writing of a release here was cut short, and has now been finished",
           "",
           {to_text(folder)}}};
}

Findings recover_release_folders(const Strings& paths) {
  std::set<fs::path> folders;
  for (const std::string& name : paths) {
    std::error_code unreadable;
    const fs::path folder =
        fs::is_directory(to_path(name), unreadable) ? to_path(name) : to_path(name).parent_path();
    folders.insert(folder.empty() ? "." : folder);
  }
  Findings findings;
  for (const fs::path& folder : folders) append(findings, recover_release_folder(folder));
  return findings;
}

IncomingRelease::IncomingRelease(fs::path folder)
    : folder_(std::move(folder)),
      lock_(folder_ / plan::release_lock_name),
      incoming_(folder_ / (incoming_start + random_token())) {
  if (const auto failure = failure_of([&] { recover_locked_folder(folder_); }))
    throw Error(Failure::system, Findings{cut_short(folder_, *failure)});
}

IncomingRelease::~IncomingRelease() { remove_tree(incoming_); }

archive::Written IncomingRelease::take(archive::Written file) {
  const fs::path name = file.path.filename();
  const auto failure = failure_of([&] {
    fs::create_directories(incoming_);
    std::error_code other_file_system;
    fs::rename(file.path, incoming_ / name, other_file_system);
    if (other_file_system) fs::copy_file(file.path, incoming_ / name);
    fs::remove(file.path);
  });
  if (failure) throw not_written(folder_ / name, failure->findings().front().message);
  file.path = folder_ / name;
  sums_[to_text(name)] = file.sha256;
  return file;
}

archive::Written IncomingRelease::write(const fs::path& name, const std::string& text) {
  if (const auto failure = failure_of([&] { write_file(incoming_ / name, text); }))
    throw not_written(folder_ / name, failure->findings().front().message);
  return {folder_ / name, text.size(), sums_[to_text(name)] = sha256(text)};
}

void IncomingRelease::commit() {
  const fs::path ready = folder_ / ready_name;
  const std::vector<fs::path> names = order_of_moves(sums_);
  for (const fs::path& name : names) {
    if (is_real_folder(folder_ / name)) throw not_written(folder_ / name, "a folder has this name");
  }
  std::erase_if(earlier_, [&](const auto& file) { return sums_.contains(file.first); });
  fs::path current = folder_ / plan::checksums_name;
  const auto failure = failure_of([&] {
    write_file(incoming_ / plan::checksums_name, merged_checksums(folder_, sums_, earlier_));
    write_file(incoming_ / own_sums_name, checksums_text(sums_));
    if (!earlier_.empty()) write_file(incoming_ / dropped_name, checksums_text(earlier_));
    for (const auto& entry : fs::directory_iterator(incoming_)) flush_to_disk(entry.path());
    fs::create_directory(incoming_ / earlier_name);
    flush_to_disk(incoming_);
    fs::rename(incoming_, ready);
    flush_to_disk(folder_);
    for (const fs::path& name : names) {
      current = folder_ / name;
      if (is_there(current)) keep_earlier_file(current, ready / earlier_name / name);
      fs::rename(ready / name, current);
    }
    flush_to_disk(folder_);
  });
  if (!failure) {
    if (const auto left = failure_of([&] { remove_dropped(folder_, earlier_); }))
      throw Error(Failure::system, Findings{cut_short(folder_, *left)});
    failure_of(
        [&] { discard_ready_folder(folder_); });  // The release is whole, and the next command tidies up.
    return;
  }
  if (is_real_folder(ready) && failure_of([&] { move_back(folder_, names); }))
    throw Error(Failure::system, Findings{cut_short(folder_, *failure)});
  throw not_written(current, failure->findings().front().message);
}

}  // namespace cuship::manifest
