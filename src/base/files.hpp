#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace cuship {

namespace fs = std::filesystem;

// Text is UTF-8 everywhere. These two are the only conversions between text and paths.
fs::path to_path(std::string_view utf8);
/// The path as UTF-8, with forward slashes on every platform.
std::string to_text(const fs::path& path);

/// The path made absolute, with links resolved as far as it exists, and no trailing separator.
fs::path resolved(const fs::path& path);
/// Whether `path` is `folder` or lies under it, by their spelling alone.
bool is_within(const fs::path& path, const fs::path& folder);

std::string read_file(const fs::path& path);
/// The same, but nothing in place of an error.
std::optional<std::string> read_if_readable(const fs::path& path);
/// Adds `text` in one write, so that several processes can add lines to one file. Creates the file, but no
/// folder.
void append_to_file(const fs::path& path, std::string_view text);
/// Replaces the file, and creates missing folders. Readers see the old file or the new one, never a part.
void write_file(const fs::path& path, std::string_view content);
/// As write_file(), for an output that the user names. A link, a pipe or a device such as /dev/null is
/// written through, not replaced.
void write_named_file(const fs::path& path, std::string_view content);

/// Visits all that is under `folder`, and enters each folder for which `visit` returns true. Links are not
/// followed. Unlike the standard iterator's, its error names the folder that cannot be read.
void walk_folder(const fs::path& folder, const std::function<bool(const fs::directory_entry&)>& visit);

/// Deletes `path` with all that is in it, read-only folders too. Returns whether it is gone.
bool remove_tree(const fs::path& path);

/// What the standard library threw, as a system error that names the path.
Error file_error(const fs::filesystem_error& problem);

/// Hexadecimal digits that differ on every call.
std::string random_token();

/// The system's folder for temporary files. Throws a system error if there is no such folder.
fs::path temporary_folder();

/// A fresh folder, removed with its contents when this goes.
class TempFolder {
 public:
  explicit TempFolder(const fs::path& parent = temporary_folder());
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  const fs::path& path() const { return path_; }
  /// Leaves the folder's removal to someone else.
  void release() { path_.clear(); }

 private:
  fs::path path_;
};

}  // namespace cuship
