#include "cli/audit_manifest.hpp"

#include "base/sha256.hpp"
#include "cli/audit_options.hpp"
#include "cli/console.hpp"

namespace cuship::cli {
namespace {

/// Null if the manifest does not list `path` with the hash that it has.
const manifest::Archive* listed_archive(const manifest::Manifest& manifest, const fs::path& path) {
  const auto listed = std::ranges::find(manifest.archives, to_text(path.filename()), &manifest::Asset::name);
  return listed != manifest.archives.end() && fs::is_regular_file(path) && sha256_file(path) == listed->sha256
             ? &*listed
             : nullptr;
}

bool is_main(const manifest::Archive& archive) { return !archive.companion && archive.extra.empty(); }

bool describes(const manifest::Manifest& manifest, const std::vector<fs::path>& paths) {
  bool has_main = false;
  for (const fs::path& path : paths) {
    const manifest::Archive* listed = listed_archive(manifest, path);
    if (listed == nullptr) return false;
    has_main = has_main || is_main(*listed);
  }
  return has_main;
}

/// Null for the whole release.
const manifest::Part* part_in(const manifest::Manifest& manifest, const std::vector<fs::path>& paths) {
  std::set<std::string> names;
  for (const fs::path& path : paths) {
    const auto listed =
        std::ranges::find(manifest.archives, to_text(path.filename()), &manifest::Asset::name);
    if (is_main(*listed)) names.insert(listed->part);
  }
  if (names.size() > 1) {
    throw Error(Failure::input, "these are several parts of one release, and no user has them together",
                "name one of them, or add --each");
  }
  const auto part = std::ranges::find(manifest.parts, *names.begin(), &plan::Part::name);
  return part == manifest.parts.end() ? nullptr : &*part;
}

}  // namespace

std::optional<manifest::Manifest> manifest_beside(const std::vector<fs::path>& paths) {
  const fs::path folder = paths.front().parent_path();
  for (const auto& [name, manifest] : manifest::manifests_in(folder)) {
    if (!describes(manifest, paths)) continue;
    try {
      return manifest::read_manifest(folder / to_path(name),
                                     manifest::Section::variant | manifest::Section::compiles);
    } catch (const Error& error) {  // It may be a later cuship's.
      if (error.failure() != Failure::input) throw;
      say(name + " is not used: " + error.findings().front().message);
    }
  }
  return std::nullopt;
}

void add_from_manifest(const manifest::Manifest& manifest, const std::vector<fs::path>& paths,
                       const Arguments& arguments, audit::Request& request, audit::LoaderOptions& load) {
  audit::Gates gates = manifest.compiles.gates;
  gates.list.insert(gates.list.end(), request.gates.list.begin(), request.gates.list.end());
  request.gates = std::move(gates);
  request.provenance = manifest.compiles.provenance;
  load.duplicates = false;  // The build has judged those.
  if (const manifest::Part* part = part_in(manifest, paths))
    request = audit::narrowed_to(std::move(request), part->gpus);

  // The companion's symbols can be checked only if it is at hand. Otherwise its files' names have to do.
  const auto companion = std::ranges::find_if(manifest.archives, &manifest::Archive::companion);
  if (companion == manifest.archives.end()) return;
  const fs::path file = paths.front().parent_path() / to_path(companion->name);
  if (listed_archive(manifest, file) != nullptr) return add_companion(file, arguments, load);
  for (const archive::HashedEntry& member : companion->files) load.companion.push_back(member.entry.name);
}

}  // namespace cuship::cli
