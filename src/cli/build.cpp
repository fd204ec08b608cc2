#include "release/sequence.hpp"

#include <cmath>

#include "base/folding.hpp"
#include "cli/build_view.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/github_step.hpp"
#include "cli/plan_options.hpp"
#include "cli/progress_view.hpp"
#include "config/events.hpp"
#include "github/jobs.hpp"
#include "github/release_identity.hpp"
#include "github/runner.hpp"
#include "probe/history.hpp"
#include "readiness/readiness.hpp"
#include "release/outcome_json.hpp"

namespace cuship::cli {
namespace {

release::BuildOptions build_options(const Arguments& arguments, const plan::Options& planned) {
  if (fs::exists(planned.out) && !fs::is_directory(planned.out)) {
    throw Error(Failure::input, "--out names a file", "give a folder", {to_text(planned.out)});
  }
  release::BuildOptions options{.strict = arguments.flag("--strict")};
  if (const auto file = arguments.value("--timings"))
    options.timings = plan::parse_measurements(read_file(to_path(*file)), *file);
  if (const auto text = arguments.value("--time-limit")) {
    const double seconds = parse_duration(*text).value_or(0);
    if (seconds <= 0 || seconds > 1e8)
      throw bad_value("--time-limit", *text, "a duration such as 90s, 45m or 5h30m");
    options.deadline =
        std::chrono::steady_clock::now() + std::chrono::milliseconds(std::llround(seconds * 1000));
  }
  if (const auto folder = arguments.value("--merge")) options.merge = to_path(*folder);
  if (planned.shard && (options.merge || arguments.flag("--prune-cache"))) {
    throw Error(Failure::input, "--merge and --prune-cache are for the last job, not for a shard",
                "leave them out with --shard");
  }
  if (arguments.flag("--timings") && !planned.shard) {
    throw Error(Failure::input, "--timings only decides how shards are split", "give it with --shard I/N");
  }
  return options;
}

void skip(const config::Variant& variant, const std::string& reason, Json& skipped) {
  say("skipping " + variant.name + ": " + reason);
  skipped.push_back({{"name", variant.name}, {"reason", reason}});
}

/// The named variants, or else all that this machine can build for this run. A run by hand is like a tag's.
std::vector<config::Variant> variants_to_build(const config::Matrix& matrix, const probe::Prober& prober,
                                               const Arguments& arguments, Json& skipped) {
  const Strings names = arguments.values("VARIANT");
  std::vector<config::Variant> chosen;
  for (config::Variant& variant : config::select_variants(matrix, names)) {
    auto why = names.empty() ? readiness::why_not_here(prober, variant) : std::nullopt;
    if (names.empty() && !variant.runs_on(github::event_of_run(config::tag_event)))
      why = {"it runs only on " + join(variant.when, ", ") + "; name it to build it now"};
    if (why && !(why->needs_toolkit && arguments.flag("--install-toolkit"))) {
      skip(variant, why->reason + (why->needs_toolkit ? "; --install-toolkit gets it" : ""), skipped);
      continue;
    }
    chosen.push_back(std::move(variant));
  }
  if (chosen.empty()) {
    throw Error(Failure::system, "this machine can build none of the variants",
                "run `cuship doctor`, or add --install-toolkit", {to_text(matrix.file)});
  }
  return chosen;
}

/// A variant that cannot start has failed like any other, and does not stop the rest.
release::Outcome build_one(probe::Prober& prober, const config::Variant& variant,
                           const plan::Options& planned, const release::BuildOptions& options,
                           const Arguments& arguments) {
  const Observer observer = console_observer(variant.name, arguments.flag("--verbose"));
  try {
    for (;;) {
      plan::Plan plan;
      run_until(options.deadline, [&] {
        plan = readiness::plan_to_build(prober, variant, planned,
                                        arguments.flag("--install-toolkit") ? observer.message : nullptr);
      });
      release::Outcome outcome = release::run_plan(plan, options, observer);
      // This build may have waited for another that was then killed, and whose programs may still write to
      // the workspace. It has run no phase in that case, and a new plan gives it another workspace.
      if (!outcome.phases.empty() || !probe::is_abandoned(plan.workspace)) return outcome;
    }
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;
    return {.plan = {plan::CompilePlan{.variant = variant}},
            .failure = error.failure(),
            .findings = error.findings()};
  }
}

int run_build(const Arguments& arguments) {
  const config::Matrix matrix = matrix_to_plan(arguments);
  const plan::Options planned = read_plan_options(arguments, matrix);
  release::BuildOptions options = build_options(arguments, planned);
  const auto trace = output_file(arguments, "--trace");
  probe::Prober prober(matrix.project);
  if (const auto tag = github::tag_of_run()) {
    const Findings wrong = github::check_required_tag(matrix, *tag, prober.source().version);
    if (!wrong.empty()) throw Error(Failure::check, wrong);
  }

  Json skipped = Json::array();
  Json documents = Json::array();
  Findings findings;
  std::vector<release::Outcome> outcomes;
  int status = 0;
  for (const config::Variant& variant : variants_to_build(matrix, prober, arguments, skipped)) {
    release::MissingWork work = work_to_do(arguments, prober, variant);
    if (!work.variant) {
      skip(variant, "its release is complete", skipped);
      continue;
    }
    options.kept = std::move(work.kept);
    options.for_pypi = github::pypi_files(matrix, variant);
    const release::Outcome& outcome =
        outcomes.emplace_back(build_one(prober, *work.variant, planned, options, arguments));
    say(outcome_text(outcome, arguments.flag("--verbose")));
    say(arguments.flag("--verbose") ? errors_in(outcome.findings) : folded(errors_in(outcome.findings)));
    if (outcome.failure) status = std::max(status, static_cast<int>(*outcome.failure));
    append(findings, outcome.findings);
    documents.push_back(release::outcome_json(outcome));
  }
  if (arguments.flag("--prune-cache")) {
    const Findings failures = release::prune_cache(outcomes);
    say(failures);
    append(findings, failures);
  }
  report_builds(outcomes);
  if (trace) {
    std::vector<monitor::Timeline> timelines;
    std::ranges::transform(outcomes, std::back_inserter(timelines), &release::Outcome::timeline);
    write_named_file(*trace, monitor::chrome_trace(timelines));
  }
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
  return {
      "build",
      "Build, audit and pack releases",
      with_plan_options(
          {{"VARIANT", "NAME", "The variants to build, by name or glob (default: all that this machine can)",
            true}},
          {{"--timings", "FILE", "Split the shards by these times; give every shard the same file"},
           {"--merge", "DIR", "Take the shard files in this folder, then finish the release"},
           {"--install-toolkit", "",
            "Install a missing toolkit, CMake, Ninja, ccache, Python, torch or sysroot into the cache"},
           {"--time-limit", "DURATION",
            "Stop after this long, as in 5h30m; the next run goes on from the cache"},
           {"--prune-cache", "", "At the end, drop the cache entries that no variant used"},
           {"--strict", "", "Fail on warnings too"},
           trace_option(),
           {"-v,--verbose", "",
            "Show all that the tools print, the audit's tables, and each finding by itself"},
           json_option()}),
      {"cuship build", "cuship build linux-x64-cuda-12.4 --install-toolkit --out release",
       "cuship build linux-x64-cuda-13.0 --shard 2/8 --out shards",
       "cuship build linux-x64-cuda-13.0 --shard auto", "cuship build linux-x64-cuda-13.0 --merge shards"},
      run_build};
}

}  // namespace cuship::cli
