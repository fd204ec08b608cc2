#include "manifest/verify.hpp"

#include "base/json.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "manifest/release_folder.hpp"

namespace cuship::cli {
namespace {

int run_verify(const Arguments& arguments) {
  Strings places = arguments.values("MANIFEST");
  if (const auto folder = arguments.value("--dir")) places.push_back(*folder);
  Findings findings = manifest::recover_release_folders(places);
  Strings checked;
  for (const std::string& name : arguments.values("MANIFEST")) {
    const manifest::Manifest manifest = manifest::read_manifest(to_path(name), manifest::Section::provenance);
    const auto folder = arguments.value("--dir");
    append(findings,
           manifest::verify_release(manifest, folder ? to_path(*folder) : to_path(name).parent_path()));
    for (const manifest::Archive& archive : manifest.archives) checked.push_back(archive.name);
    for (const manifest::Asset& attachment : manifest.attachments) checked.push_back(attachment.name);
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
          {{"MANIFEST", "FILE", "The manifests that `build` wrote", true, true},
           {"--dir", "DIR", "Where the archives are (default: beside the manifest)"},
           json_option()},
          {"cuship verify dist/demo-1.0.0-linux-x64-cpu.manifest.json",
           "cuship verify dist/*.manifest.json --dir downloads"},
          run_verify};
}

}  // namespace cuship::cli
