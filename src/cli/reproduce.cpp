#include "reproduce/reproduce.hpp"

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/plan_view.hpp"
#include "cli/progress_view.hpp"

namespace cuship::cli {
namespace {

int run_reproduce(const Arguments& arguments) {
  reproduce::ReproduceOptions options{.jobs = job_count(arguments)};
  const fs::path manifest = to_path(arguments.value("MANIFEST").value());
  if (const auto source = arguments.value("--source")) options.source = to_path(*source);
  if (const auto out = arguments.value("--out")) options.out = to_path(*out);
  if (options.out && resolved(*options.out) == resolved(manifest.parent_path())) {
    throw Error(Failure::input,
                "--out is the manifest's own folder, and the rebuild would replace the release",
                "give another folder");
  }
  if (arguments.flag("--install-toolkit")) options.install_toolkit = [](std::string_view line) { say(line); };
  recover_releases({to_text(manifest)});
  const reproduce::Reproduction reproduction(manifest, options);
  const plan::Plan plan = reproduction.plan();
  const bool json = arguments.flag("--json");

  if (arguments.flag("--dry-run")) {
    const Findings findings = reproduction.differences(plan);
    print(json ? dump({{"schema", 1}, {"plan", plan_json(plan)}, {"findings", findings_json(findings)}})
               : plan_text(plan, true));
    say(findings);
    return 0;
  }
  say(plan_text(plan, arguments.flag("--verbose")));
  const Findings findings =
      reproduction.run(console_observer(plan.variant.name, arguments.flag("--verbose")));
  const bool identical = !has_errors(findings);
  say(findings);
  print(json ? dump({{"schema", 1}, {"identical", identical}, {"findings", findings_json(findings)}})
             : (identical ? "identical\n" : "different\n"));
  return identical ? 0 : 1;
}

}  // namespace

Subcommand reproduce_command() {
  return {
      "reproduce",
      "Rebuild a release from its manifest, and compare byte for byte",
      {{"MANIFEST", "FILE", "The manifest that `build` wrote", false, true},
       {"--source", "DIR", "A checkout of the project (default: the one around this folder)"},
       {"-n,--dry-run", "", "Only show the commands that the manifest would run"},
       {"-o,--out", "DIR", "Keep the rebuilt files here"},
       {"-j,--jobs", "N", "Compiles at once"},
       {"--install-toolkit", "", "Install a missing toolkit, Python, auditwheel or sysroot into the cache"},
       {"-v,--verbose", "", "Show all that the tools print"},
       json_option()},
      {"cuship reproduce dist/demo-1.0.0-linux-x64-cuda-13.0.manifest.json",
       "cuship reproduce downloads/demo.manifest.json --source ~/demo --dry-run"},
      run_reproduce};
}

}  // namespace cuship::cli
