#include "base/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <random>

#include "base/error.hpp"
#include "base/system.hpp"

namespace cuship {
namespace {

std::error_code write_in_place(const fs::path& path, std::string_view content, std::ios::openmode mode = {}) {
  std::ofstream stream(path, std::ios::binary | mode);
  stream.write(content.data(), static_cast<std::streamsize>(content.size()));
  stream.close();
  return {stream ? 0 : (errno != 0 ? errno : EIO), std::generic_category()};
}

Error cannot_write(const fs::path& path, const std::error_code& error) {
  return {Failure::system,
          "cannot write the file: " + error.message(),
          "check the folder's permissions and free space",
          {to_text(path)}};
}

}  // namespace

fs::path to_path(std::string_view utf8) { return std::u8string(utf8.begin(), utf8.end()); }

std::string to_text(const fs::path& path) {
  const std::u8string text = path.generic_u8string();
  return {text.begin(), text.end()};
}

fs::path resolved(const fs::path& path) {
  const fs::path full = fs::weakly_canonical(fs::absolute(path.empty() ? "." : path));
  return full.has_filename() ? full : full.parent_path();
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

std::string read_file(const fs::path& path) {
  if (std::optional<std::string> content = read_if_readable(path)) return std::move(*content);
  const std::string why = std::generic_category().message(errno);
  std::error_code ignored;
  throw Error(Failure::input,
              "cannot read the file: " + (fs::is_directory(path, ignored) ? "it is a folder" : why),
              "check the path and its permissions", {to_text(path)});
}

std::optional<std::string> read_if_readable(const fs::path& path) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) return std::nullopt;
  std::string content;
  std::error_code unknown;
  if (const std::uintmax_t size = fs::file_size(path, unknown); !unknown) content.reserve(size);
  char block[1 << 15];
  while (stream.read(block, sizeof block) || stream.gcount() > 0) {
    content.append(block, static_cast<std::size_t>(stream.gcount()));
  }
  return stream.bad() ? std::nullopt : std::optional(std::move(content));
}

void append_to_file(const fs::path& path, std::string_view text) {
  if (const std::error_code error = write_in_place(path, text, std::ios::app))
    throw cannot_write(path, error);
}

void write_file(const fs::path& path, std::string_view content) {
  std::error_code error;
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), error);
  const fs::path aside = path.parent_path() / (".cuship-" + random_token());
  if (!error) error = write_in_place(aside, content);
  if (!error) fs::rename(aside, path, error);
  if (!error) return;
  std::error_code ignored;
  fs::remove(aside, ignored);
  throw cannot_write(path, error);
}

void write_named_file(const fs::path& path, std::string_view content) {
  const fs::file_status status = fs::symlink_status(path);
  if (!fs::exists(status) || fs::is_regular_file(status)) return write_file(path, content);
  if (const std::error_code error = write_in_place(path, content)) throw cannot_write(path, error);
}

void walk_folder(const fs::path& folder, const std::function<bool(const fs::directory_entry&)>& visit) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (visit(entry) && !entry.is_symlink() && entry.is_directory()) walk_folder(entry.path(), visit);
  }
}

bool remove_tree(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error) return true;
  if (!fs::is_directory(fs::symlink_status(path, error))) return false;
  fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, error);
  for (fs::directory_iterator entry(path, error), end; entry != end; entry.increment(error))
    remove_tree(entry->path());
  return fs::remove(path, error);
}

Error file_error(const fs::filesystem_error& problem) {
  const std::string lead =
      problem.path2().empty() ? "" : "cannot make " + to_text(problem.path2()) + " from it: ";
  return {Failure::system,
          problem.path1().empty() ? problem.what() : lead + problem.code().message(),
          "check the path, its permissions and the free space",
          {to_text(problem.path1())}};
}

fs::path temporary_folder() {
  std::error_code error;
  fs::path folder = fs::temp_directory_path(error);
  if (!error) return folder;
  const std::string variable = on_windows ? "TMP" : "TMPDIR";
  throw Error(Failure::system, "there is no folder for temporary files: " + error.message(),
              "create it, or set " + variable + " to another", {get_env(variable).value_or("")});
}

std::string random_token() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}", source(), source());
}

TempFolder::TempFolder(const fs::path& parent) : path_(resolved(parent) / ("cuship-" + random_token())) {
  fs::create_directories(path_);
  std::error_code ignored;  // Not every file system has modes.
  fs::permissions(path_, fs::perms::owner_all, ignored);
}

TempFolder::~TempFolder() {
  if (!path_.empty()) remove_tree(path_);
}

}  // namespace cuship
