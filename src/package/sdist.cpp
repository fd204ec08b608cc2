#include "package/sdist.hpp"

#include "archive/listing.hpp"
#include "audit/acceptance.hpp"
#include "audit/scan/package.hpp"
#include "base/own_folder.hpp"
#include "config/release_names.hpp"
#include "package/patterns.hpp"

namespace cuship::package {
namespace {

fs::path only_match(const std::string& pattern, const fs::path& folder, const std::string& what) {
  const std::set<fs::path> matches = matches_of(pattern, folder);
  if (matches.size() == 1) return *matches.begin();
  throw Error(Failure::input,
              "there must be one " + what + ", and there are " + std::to_string(matches.size()),
              "check what `python -m build --sdist` makes of the project", {to_text(folder)});
}

}  // namespace

void stage_sdist(const plan::Plan& plan) {
  const TempFolder unpacked(plan.workspace.root);
  archive::extract_archive(only_match("*.tar.gz", plan.workspace.wheel_stage(), "sdist"), unpacked.path());
  const fs::path top =
      only_match("*/PKG-INFO", unpacked.path(), "folder with a PKG-INFO in the sdist").parent_path();
  only_match("*", unpacked.path(), "folder at the top of the sdist");
  const std::string metadata = read_file(top / "PKG-INFO");
  const std::string stem = config::package_spelling(audit::header_value(metadata, "name")) + "-" +
                           audit::header_value(metadata, "version");
  if (stem.starts_with('-') || stem.ends_with('-') || stem.find_first_of("/\\") != std::string::npos)
    throw Error(Failure::input, "the sdist's PKG-INFO lacks a proper name or version",
                "give the project both");
  const fs::path& stage =
      std::ranges::find(plan.artifacts, plan::Artifact::Kind::sdist, &plan::Artifact::kind)->stage;
  create_own_subfolder(stage);
  // The default time is the first that a zip can hold, and west of Greenwich a wheel from this sdist would
  // predate it.
  constexpr std::int64_t day = 86'400;
  archive::write_archives(
      archive::list_folder(top).entries, {stage / to_path(stem + ".tar.gz")},
      {.threads = plan.facts.resources.cores,
       .prefix = stem,
       .effort = archive::parse_effort(plan.variant.effort),
       .timestamp = std::max(archive::parse_source_date(plan.source_date), archive::default_timestamp + day),
       .verify = true});
}

fs::path staged_sdist(const plan::Artifact& artifact) {
  return only_match("*.tar.gz", artifact.stage, "sdist");
}

Findings check_sdist_is_whole(const plan::Plan& plan, const PackedFile& sdist,
                              const std::set<std::string>& inputs) {
  std::set<std::string> lacking = inputs;
  for (const archive::HashedEntry& member : sdist.members)
    lacking.erase(member.entry.name.substr(member.entry.name.find('/') + 1));
  if (lacking.empty()) return {};
  const std::string name = to_text(sdist.file.path.filename());
  return audit::apply_acceptances(
      {{"sdist-incomplete",
        "nobody could build from it, since it lacks files that the compiles read: " +
            first_few({lacking.begin(), lacking.end()}, 5),
        "have the backend include them; for setuptools, name them in MANIFEST.in",
        {name},
        name}},
      plan.variant.accept);
}

}  // namespace cuship::package
