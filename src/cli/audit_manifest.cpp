#include "cli/audit_manifest.hpp"

#include "base/sha256.hpp"
#include "cli/console.hpp"

namespace cuship::cli {
namespace {

bool describes(const manifest::Manifest& manifest, const std::vector<fs::path>& paths) {
  bool has_main = false;
  for (const fs::path& path : paths) {
    const auto listed =
        std::ranges::find(manifest.archives, to_text(path.filename()), &manifest::Asset::name);
    if (listed == manifest.archives.end() || !fs::is_regular_file(path) ||
        sha256_file(path) != listed->sha256)
      return false;
    has_main = has_main || (!listed->companion && listed->extra.empty());
  }
  return has_main;
}

}  // namespace

std::optional<manifest::Manifest> manifest_beside(const std::vector<fs::path>& paths) {
  const fs::path folder = paths.front().parent_path();
  for (const auto& [name, manifest] : manifest::manifests_in(folder)) {
    if (!describes(manifest, paths)) continue;
    try {
      return manifest::read_manifest(folder / to_path(name),
                                     manifest::Part::variant | manifest::Part::compiles);
    } catch (const Error& error) {  // It may be a later cuship's.
      if (error.failure() != Failure::input) throw;
      say(name + " is not used: " + error.findings().front().message);
    }
  }
  return std::nullopt;
}

void add_from_manifest(const manifest::Manifest& manifest, audit::Request& request,
                       audit::LoaderOptions& load) {
  audit::Gates gates = manifest.compiles.gates;
  gates.list.insert(gates.list.end(), request.gates.list.begin(), request.gates.list.end());
  request.gates = std::move(gates);
  request.provenance = manifest.compiles.provenance;
  load.duplicates = false;  // The build has judged those.
  for (const manifest::Archive& archive : manifest.archives) {
    for (const archive::HashedEntry& member :
         archive.companion ? archive.files : std::vector<archive::HashedEntry>{})
      load.companion.push_back(member.entry.name);
  }
}

}  // namespace cuship::cli
