#include "manifest/verify.hpp"

#include <fstream>
#include <set>
#include "base/json.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "manifest/release_folder.hpp"
#include "plan/plan.hpp"

namespace cuship::cli {
namespace {

/// The manifest beside `file` that lists it, with no other file left in it.
manifest::Manifest manifest_for(const fs::path& file) {
  if (!fs::exists(file))
    throw Error(Failure::input, "there is no such file", "check its name", {to_text(file)});
  const std::string name = to_text(file.filename());
  for (auto [unused, manifest] : manifest::manifests_in(fs::absolute(file).parent_path())) {
    const auto is_other = [&](const manifest::Asset& asset) { return asset.name != name; };
    std::erase_if(manifest.archives, is_other);
    std::erase_if(manifest.attachments, is_other);
    if (manifest.sbom && is_other(*manifest.sbom)) manifest.sbom.reset();
    if (!manifest.assets().empty()) return manifest;
  }
  throw Error(
      Failure::input, "no manifest beside this file lists it",
      "put the release's file that ends in .manifest.json in the same folder, and keep this file's name",
      {to_text(file)});
}

/// A manifest may have been given any name, and a release's list of libraries is JSON too.
bool is_manifest(const fs::path& file) {
  if (to_text(file).ends_with(plan::sbom_suffix)) return false;
  if (fs::is_other(file)) return true;  // A pipe can be read only once.
  char first = 0;
  return file.extension() == ".json" || ((std::ifstream(file) >> first) && first == '{');
}

/// What to check for one of the command's paths, and the folder in which the files are.
std::pair<std::vector<manifest::Manifest>, fs::path> releases_at(const fs::path& path,
                                                                 const Arguments& arguments) {
  const auto folder_or = [&](const fs::path& usual) {
    return to_path(arguments.value("--dir").value_or(to_text(usual)));
  };
  if (!fs::is_directory(path)) {
    if (!is_manifest(path)) return {{manifest_for(path)}, path.parent_path()};
    return {{manifest::read_manifest(path, manifest::Section::provenance)}, folder_or(path.parent_path())};
  }
  std::vector<manifest::Manifest> manifests;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(path), {})) {
    if (to_text(file).ends_with(plan::manifest_suffix))
      manifests.push_back(manifest::read_manifest(file, manifest::Section::provenance));
  }
  if (manifests.empty())
    throw Error(Failure::input, "this folder has no manifest", "name the folder that `build` wrote",
                {to_text(path)});
  return {manifests, folder_or(path)};
}

int run_verify(const Arguments& arguments) {
  Strings places = arguments.values("PATH");
  if (const auto folder = arguments.value("--dir")) places.push_back(*folder);
  Findings findings = manifest::recover_release_folders(places);
  Strings checked;
  for (const std::string& name : arguments.values("PATH")) {
    const auto [manifests, folder] = releases_at(to_path(name), arguments);
    for (const manifest::Manifest& manifest : manifests) {
      append(findings, manifest::verify_release(manifest, folder));
      for (const manifest::Archive& archive : manifest.archives) checked.push_back(archive.name);
      for (const manifest::Asset& attachment : manifest.attachments) checked.push_back(attachment.name);
    }
  }
  say(findings);
  if (arguments.flag("--json")) {
    print(dump({{"schema", 1},
                {"ok", !has_errors(findings)},
                {"archives", checked},
                {"findings", findings_json(findings)}}));
  } else if (!has_errors(findings)) {
    for (const std::string& name : checked) print(printable(name) + ": OK\n");
  }
  return has_errors(findings) ? 1 : 0;
}

}  // namespace

Subcommand verify_command() {
  return {"verify",
          "Check archives, and every file in them, against their manifest",
          {{"PATH", "PATH",
            "A manifest that `build` wrote, an archive beside its manifest, or a folder of them", true, true},
           {"--dir", "DIR", "Where the archives are (default: beside the manifest)"},
           json_option()},
          {"cuship verify dist", "cuship verify demo-1.0.0-linux-x64-cpu.tar.zst",
           "cuship verify dist/*.manifest.json --dir downloads"},
          run_verify};
}

}  // namespace cuship::cli
