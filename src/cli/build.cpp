#include "release/build.hpp"

#include "cli/build_view.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/github_step.hpp"
#include "config/names.hpp"
#include "release/outcome_json.hpp"
#include "release/prepare.hpp"

namespace cuship::cli {
namespace {

release::BuildOptions build_options(const Arguments& arguments) {
  release::BuildOptions options{to_path(arguments.value("--out").value_or("dist"))};
  if (fs::exists(options.out) && !fs::is_directory(options.out)) {
    throw Error(Failure::input, "--out names a file", "give a folder", {to_text(options.out)});
  }
  if (const auto shard = arguments.value("--shard")) options.shard = release::parse_shard(*shard);
  if (const auto file = arguments.value("--timings"))
    options.timings = plan::parse_measurements(read_file(to_path(*file)), *file);
  if (const auto folder = arguments.value("--merge")) options.merge = to_path(*folder);
  options.prune_cache = arguments.flag("--prune-cache");
  if (options.shard && (options.merge || options.prune_cache)) {
    throw Error(Failure::input, "--merge and --prune-cache are for the last job, not for a shard",
                "leave them out with --shard");
  }
  if (arguments.flag("--timings") && !options.shard) {
    throw Error(Failure::input, "--timings only decides how shards are split", "give it with --shard I/N");
  }
  return options;
}

/// The named variants, or else all that this machine can build, with the command line's overrides.
std::vector<config::Variant> variants_to_build(const config::Matrix& matrix, const release::Planner& planner,
                                               const Arguments& arguments, Json& skipped) {
  const Strings names = arguments.values("VARIANT");
  std::vector<config::Variant> chosen;
  for (config::Variant& variant : config::select_variants(matrix, names)) {
    if (const auto why = planner.why_not_here(variant, arguments.flag("--install-toolkit"));
        why && names.empty()) {
      say("skipping " + variant.name + ": " + *why);
      skipped.push_back({{"name", variant.name}, {"reason", *why}});
      continue;
    }
    if (const auto jobs = arguments.integer("--jobs", 1, 4096)) variant.jobs = jobs;
    if (arguments.flag("--no-cache")) variant.cache = false;
    chosen.push_back(std::move(variant));
  }
  if (chosen.empty()) {
    throw Error(Failure::system, "this machine can build none of the variants",
                "run `cuship doctor`, or add --install-toolkit", {to_text(matrix.file)});
  }
  return chosen;
}

/// A variant that cannot start has failed like any other, and does not stop the rest.
release::Outcome build_one(release::Planner& planner, const config::Variant& variant,
                           const release::BuildOptions& options, const Arguments& arguments) {
  const release::Observer observer = console_observer(variant.name, arguments.flag("--verbose"));
  try {
    return release::build(
        planner.plan_to_build(variant, arguments.flag("--install-toolkit") ? observer.message : nullptr),
        options, observer);
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;
    return {.plan = {.variant = variant}, .failure = error.failure(), .findings = error.findings()};
  }
}

int run_build(const Arguments& arguments) {
  config::Matrix matrix = config::load_matrix(to_path(matrix_path(arguments)));
  if (const auto version = arguments.value("--version")) {
    config::check_name_part(*version, {"--version"});
    matrix.project.version = *version;
  }
  const release::BuildOptions options = build_options(arguments);
  const auto work = arguments.value("--work-dir");
  release::Planner planner(matrix.project, work ? std::optional(to_path(*work)) : std::nullopt);

  Json skipped = Json::array();
  Json documents = Json::array();
  Findings findings;
  std::vector<release::Outcome> outcomes;
  int status = 0;
  for (const config::Variant& variant : variants_to_build(matrix, planner, arguments, skipped)) {
    const CommandFence fence;
    const release::Outcome& outcome = outcomes.emplace_back(build_one(planner, variant, options, arguments));
    show_live("");
    say(outcome_text(outcome));
    for (const Finding& finding : outcome.findings) {
      if (finding.severity == Severity::error) say(to_string(finding));
    }
    if (outcome.failure) status = std::max(status, static_cast<int>(*outcome.failure));
    append(findings, outcome.findings);
    documents.push_back(release::outcome_json(outcome));
  }
  report_builds(outcomes);
  if (arguments.flag("--json")) {
    print(dump({{"schema", 1},
                {"variants", documents},
                {"skipped", skipped},
                {"findings", findings_json(findings)}}));
  }
  return status;
}

}  // namespace

Subcommand build_command() {
  return {"build",
          "Build, audit and pack releases",
          {{"VARIANT", "NAME", "The variants to build (default: all that this machine can)", true},
           matrix_option(),
           {"-o,--out", "DIR", "Where archives and manifests go (default: dist)"},
           {"--version", "VERSION", "The release's version, in place of the matrix's or git's"},
           {"--install-toolkit", "", "Install a missing toolkit into the cache"},
           {"-j,--jobs", "N", "Compiles at once, in place of the number sized from this machine"},
           {"--no-cache", "", "Compile everything, without the compiler cache"},
           {"--prune-cache", "", "Afterwards, drop the cache entries that this build did not use"},
           {"--work-dir", "DIR", "Where the build folders go (default: in the cache folder)"},
           {"--shard", "I/N", "Compile only the Ith of N shares, and write them to a shard file"},
           {"--timings", "FILE", "Split the shards by these times; give every shard the same file"},
           {"--merge", "DIR", "Take the shard files in this folder, then finish the release"},
           {"-v,--verbose", "", "Show all that the tools print"},
           json_option()},
          {"cuship build", "cuship build linux-x64-cuda-12.4 --install-toolkit --out release",
           "cuship build linux-x64-cuda-13.0 --shard 2/8 --out shards",
           "cuship build linux-x64-cuda-13.0 --merge shards"},
          run_build};
}

}  // namespace cuship::cli
