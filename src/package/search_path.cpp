#include "package/search_path.hpp"

#include "audit/loader/file_tree.hpp"
#include "base/error.hpp"
#include "base/process.hpp"

namespace cuship::package {
namespace {

bool is_absolute_entry(const std::string& entry) { return entry.starts_with('/'); }

bool is_foreign_entry(const std::string& entry) { return entry.empty() || is_absolute_entry(entry); }

}  // namespace

bool has_foreign_search_entry(const binary::Binary& contents) {
  return std::ranges::any_of(audit::search_path_entries(contents), is_foreign_entry);
}

void SearchPathEditor::point_at_lib(const fs::path& file, const binary::Binary& contents) const {
  const Strings old = audit::search_path_entries(contents);
  if (std::ranges::none_of(old, is_absolute_entry)) return;
  Strings entries;
  for (const std::string& entry : old) {
    const std::string wanted = is_absolute_entry(entry) ? "$ORIGIN/../lib" : entry;
    if (!wanted.empty() && !has(entries, wanted)) entries.push_back(wanted);
  }
  set(file, contents, entries, !contents.runpath);
}

void SearchPathEditor::drop_foreign_entries(const fs::path& file, const binary::Binary& contents) const {
  Strings entries = audit::search_path_entries(contents);
  std::erase_if(entries, is_foreign_entry);
  set(file, contents, entries.empty() ? Strings{"$ORIGIN"} : entries, !contents.runpath);
}

void SearchPathEditor::turn_runpath_into_rpath(const fs::path& file, const binary::Binary& contents) const {
  set(file, contents, audit::search_path_entries(contents), true);
}

void SearchPathEditor::set(const fs::path& file, const binary::Binary& contents, const Strings& entries,
                           bool as_rpath) const {
  // patchelf overwrites the old text, and Debian 12's does so even where a symbol's name is part of it. Once
  // the old path is removed, patchelf leaves its text alone.
  if (contents.shares_search_path) run_patchelf(file, {"--remove-rpath"});
  Strings options = {"--set-rpath", join(entries, ":")};
  if (as_rpath) options.emplace_back("--force-rpath");
  run_patchelf(file, options);
}

void SearchPathEditor::run_patchelf(const fs::path& file, const Strings& options) const {
  const std::string name = to_text(file.filename());
  if (!patchelf_) {
    throw Error(Failure::system, {{"tool-missing",
                                   "the RUNPATH of " + name + " must change, and patchelf was not found",
                                   "install patchelf, or build with --install-toolkit",
                                   {},
                                   "patchelf"}});
  }
  // The result is a new file, since a staged one may be read-only or share its bytes with the build folder.
  const TempFolder aside(file.parent_path());
  const fs::path edited = aside.path() / "edited";
  Strings argv = {to_text(patchelf_->path)};
  argv.insert(argv.end(), options.begin(), options.end());
  argv.insert(argv.end(), {"--output", to_text(edited), to_text(file)});
  const ProcessResult result = run({.argv = argv});
  if (!result.ok()) {
    throw Error(Failure::system,
                "patchelf could not change the RUNPATH of " + name + ": " + std::string(trim(result.output)),
                "link it with a RUNPATH that starts with $ORIGIN, or try a newer patchelf", {to_text(file)});
  }
  fs::permissions(edited, fs::status(file).permissions());
  fs::rename(edited, file);
}

}  // namespace cuship::package
