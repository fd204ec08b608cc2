#include "probe/source_files.hpp"

#include <fstream>

#include "base/interrupt.hpp"
#include "base/own_folder.hpp"
#include "probe/git.hpp"

namespace cuship::probe {
namespace {

void add_everything(const fs::path& folder, const IsOutput& is_output, SourceFiles& files) {
  std::error_code unreadable;  // The copy says so.
  for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
    if (entry.path().filename() == ".git" || is_output(entry.path())) continue;
    files.emplace(entry.path(), Tracking::untracked);
    if (!entry.is_symlink(unreadable) && entry.is_directory(unreadable))
      add_everything(entry.path(), is_output, files);
  }
}

/// git names the files in an untracked folder, and not the folder.
bool is_in_output(const fs::path& path, const fs::path& top, const IsOutput& is_output,
                  std::map<fs::path, bool>& known) {
  if (path == top || !path.has_relative_path()) return false;
  if (!known.contains(path))
    known[path] = is_in_output(path.parent_path(), top, is_output, known) || is_output(path);
  return known.at(path);
}

void add_source_files(const fs::path& source, const IsOutput& is_output, SourceFiles& files) {
  const std::string tracked =
      ask_git(source, {"rev-parse", "--git-dir"}) ? must_git(source, {"ls-files", "-z"}) : "";
  if (tracked.empty()) return add_everything(source, is_output, files);
  std::map<fs::path, bool> outputs;
  const auto add = [&](const std::string& names, Tracking tracking) {
    for (const std::string& name : nul_separated(names)) {
      const fs::path path = source / to_path(name.ends_with('/') ? name.substr(0, name.size() - 1) : name);
      if (tracking == Tracking::untracked && is_in_output(path, source, is_output, outputs)) continue;
      files.emplace(path, tracking);
      std::error_code unreadable;
      if (!fs::is_directory(fs::symlink_status(path, unreadable))) continue;
      // A submodule, or a repository that is none. Without its .git, git would answer for the one around it.
      (fs::exists(path / ".git", unreadable) ? add_source_files : add_everything)(path, is_output, files);
    }
  };
  add(tracked, Tracking::tracked);
  add(must_git(source, {"ls-files", "-z", "-o", "--exclude-standard"}), Tracking::untracked);
}

/// Why the file or folder cannot be read. One that is gone is no fault, since git lists deleted files.
std::error_code read_denial(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::symlink_status(path, error);
  if (status.type() == fs::file_type::not_found) return {};
  if (fs::is_directory(status)) const fs::directory_iterator opened(path, error);
  if (fs::is_regular_file(status) && !std::ifstream(path)) error.assign(errno, std::generic_category());
  return error;
}

}  // namespace

bool is_cache_or_workspace(const fs::path& path, const fs::path& cache_folder) {
  if (path.parent_path() == cache_folder &&
      has(Strings{"ccache", "measurements", "toolkits"}, to_text(path.filename())))
    return true;
  return is_own_folder(path) ||
         (path.extension() == ".lock" && is_own_folder(path.parent_path() / path.stem()));
}

SourceFiles list_source_files(const fs::path& source, const IsOutput& is_output) {
  SourceFiles files;
  add_source_files(source, is_output, files);
  return files;
}

bool is_compiled(const fs::path& file) {
  char start[4] = {};
  std::ifstream(file, std::ios::binary).read(start, sizeof start);
  const std::string_view magic(start, sizeof start);
  return magic == "\177ELF" || magic == "!<ar" || magic.starts_with("MZ") ||
         has(Strings{".obj", ".ptx", ".fatbin", ".whl"}, to_text(file.extension()));
}

Findings copy_source_files(const SourceFiles& files, const fs::path& source, const fs::path& destination,
                           std::optional<fs::file_time_type> date_for_compiled) {
  fs::create_directories(destination);
  Findings unreadable;
  for (const auto& [file, tracking] : files) {
    throw_if_interrupted();
    if (const std::error_code denial = read_denial(file)) {
      if (tracking == Tracking::tracked) throw fs::filesystem_error("cannot read", file, denial);
      const std::string name = to_text(file.lexically_relative(source));
      unreadable.push_back({"not-copied",
                            "the build would go without this, since this user cannot read it",
                            "fix the permissions, or have git ignore what is no part of the project",
                            {name},
                            name});
      continue;
    }
    const fs::path copy = destination / file.lexically_relative(source);
    const fs::file_status status = fs::symlink_status(file);
    if (fs::exists(status)) fs::create_directories(fs::is_directory(status) ? copy : copy.parent_path());
    if (fs::is_symlink(status)) fs::copy_symlink(file, copy);
    if (!fs::is_regular_file(status)) continue;
    fs::copy_file(file, copy, fs::copy_options::overwrite_existing);
    fs::permissions(copy, fs::perms::owner_write, fs::perm_options::add);
    fs::last_write_time(
        copy, date_for_compiled && is_compiled(file) ? *date_for_compiled : fs::last_write_time(file));
  }
  return unreadable;
}

}  // namespace cuship::probe
