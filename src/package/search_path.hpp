#pragma once

// Edits to the library search path of a staged ELF file: its RUNPATH, or its RPATH. patchelf makes them.

#include "base/files.hpp"
#include "binary/binary.hpp"
#include "host/programs.hpp"

namespace cuship::package {

/// Whether the search path names a folder of this machine, or has an empty entry.
bool has_foreign_search_entry(const binary::Binary& contents);

/// In each function, `contents` are those of `file`.
class SearchPathEditor {
 public:
  /// With no patchelf, an edit throws tool-missing.
  SearchPathEditor() = default;
  explicit SearchPathEditor(std::optional<host::Program> patchelf) : patchelf_(std::move(patchelf)) {}

  /// Puts $ORIGIN/../lib in place of the folders of this machine, if the search path has any.
  void point_at_lib(const fs::path& file, const binary::Binary& contents) const;
  /// Leaves only the entries that are not foreign, or else $ORIGIN.
  void drop_foreign_entries(const fs::path& file, const binary::Binary& contents) const;
  void turn_runpath_into_rpath(const fs::path& file, const binary::Binary& contents) const;

 private:
  void set(const fs::path& file, const binary::Binary& contents, const Strings& entries, bool as_rpath) const;
  void run_patchelf(const fs::path& file, const Strings& options) const;

  std::optional<host::Program> patchelf_;
};

}  // namespace cuship::package
