#include "package/extra_archives.hpp"

#include <fmt/format.h>

#include "archive/listing.hpp"
#include "audit/loader/library_search.hpp"
#include "audit/scan/scan.hpp"
#include "audit/scan/scan_names.hpp"
#include "base/own_folder.hpp"
#include "base/parallel.hpp"
#include "package/patterns.hpp"

namespace cuship::package {
namespace {

void separate_symbols_of(const fs::path& file, const std::string& objcopy) {
  const fs::path symbols = fs::path(file) += ".debug";
  if (is_present(symbols)) return;  // The project has done it.
  const TempFolder folder(file.parent_path());
  const fs::path stripped = folder.path() / "stripped";
  for (const Strings& argv : {Strings{objcopy, "--only-keep-debug", to_text(file), to_text(symbols)},
                              Strings{objcopy, "--strip-unneeded", "--add-gnu-debuglink=" + to_text(symbols),
                                      to_text(file), to_text(stripped)}}) {
    if (const ProcessResult result = run({.argv = argv}); !result.ok()) {
      throw Error(Failure::system,
                  "objcopy could not separate the debug symbols:\n  " + std::string(trim(result.output)),
                  "install the binutils for the release's CPU", {to_text(file)});
    }
  }
  fs::permissions(symbols, fs::perms::owner_read | fs::perms::owner_write);
  fs::permissions(stripped, fs::status(file).permissions());
  fs::rename(stripped, file);
}

void move_to(const fs::path& path, const fs::path& from, const fs::path& to) {
  const fs::path target = to / path.lexically_relative(from);
  create_own_subfolder(target.parent_path());
  if (fs::is_directory(fs::symlink_status(target))) {
    for (const fs::path& child : std::set<fs::path>(fs::directory_iterator(path), {}))
      move_to(child, from, to);
    return;
  }
  fs::rename(path, target);
  for (fs::path folder = path.parent_path(); folder != from && fs::is_empty(folder);
       folder = folder.parent_path())
    fs::remove(folder);
}

/// Moves what each extra archive takes out of the stage of `lead`. A part's copies are set aside, since it
/// shares the whole's extra archives.
Findings take_extra_files(const plan::Plan& plan, const plan::Artifact& lead) {
  const fs::path& stage = lead.stage;
  Findings mistakes;
  const auto take = [&](const plan::Artifact& artifact, const std::set<fs::path>& paths,
                        const std::string& what) {
    const fs::path to =
        lead.is_part() ? plan.workspace.of_part(lead.part.name) / "not-released" : artifact.stage;
    for (const fs::path& path : paths) move_to(path, stage, to);
    if (!paths.empty()) return;
    mistakes.push_back(
        {"stage-unmatched",
         fmt::format("the archive '{}' takes {}, and the stage has none", artifact.extra_name, what),
         "patterns start at the top of " + to_text(stage) +
             ", and a file goes to the first archive that takes it",
         plan.variant.place("archives")});
  };
  // These go first, so that a pattern for a folder does not take the symbols in it.
  for (const plan::Artifact& artifact : plan.artifacts) {
    if (!artifact.debug_symbols) continue;
    std::set<fs::path> symbols;
    for (const archive::Entry& entry : archive::read_folder(stage)) {
      if (entry.type == archive::EntryType::file && audit::holds_debug_symbols(entry.name))
        symbols.insert(entry.source);
    }
    take(artifact, symbols, "debug symbols");
  }
  for (const plan::Artifact& artifact : plan.artifacts) {
    for (const std::string& pattern : artifact.takes)
      take(artifact, matches_of(pattern, stage), "'" + pattern + "'");
  }
  return mistakes;
}

}  // namespace

void separate_debug_symbols(const plan::Plan& plan, Log& log) {
  if (plan.variant.os == Os::windows || std::ranges::none_of(plan.artifacts, &plan::Artifact::debug_symbols))
    return;
  const fs::path stage = plan.workspace.stage();
  std::vector<fs::path> files;
  for (const audit::InventoryFile& file : audit::scan({stage}, {.depth = binary::Depth::headers}).files) {
    if (file.tree == 0 && file.binary && file.binary->format == binary::Format::elf &&
        audit::is_loadable(*file.binary) && !file.binary->nvidia &&
        !audit::holds_debug_symbols(file.inner_path))
      files.push_back(stage / to_path(file.inner_path));
  }
  const auto& compiler = plan.facts.programs.compiler;
  const std::string objcopy =
      (compiler ? capture({to_text(compiler->path), "-print-prog-name=objcopy"}) : std::nullopt)
          .value_or("objcopy");
  log.say("separating the debug symbols of " + count_of(files.size(), "file"));
  parallel_for(files.size(), plan.facts.resources.cores,
               [&](std::size_t i) { separate_symbols_of(files[i], objcopy); });
}

void fill_extra_archives(const plan::Plan& plan) {
  for (const plan::Artifact* lead : plan.leads()) {
    if (const Findings mistakes = take_extra_files(plan, *lead); !mistakes.empty() && !lead->is_part())
      throw Error(Failure::input, mistakes);
  }
  if (any_file_in(plan.artifacts.front().stage)) return;
  throw Error(Failure::input, "nothing is left for the main archive of " + plan.variant.name,
              plan.variant.archives.empty() ? "see that `before-pack` leaves the files in $CUSHIP_STAGE"
                                            : "let `archives` name only the further archives",
              plan.variant.place("archives"));
}

}  // namespace cuship::package
