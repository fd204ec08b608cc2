#include "exec/exec.hpp"

#include <fmt/format.h>

#include "base/foreground.hpp"
#include "base/interrupt.hpp"
#include "base/redaction.hpp"
#include "base/sha256.hpp"
#include "checks/pin_check.hpp"
#include "checks/source_gates.hpp"
#include "config/secrets.hpp"
#include "exec/list_check.hpp"
#include "host/install.hpp"
#include "monitor/interception.hpp"
#include "monitor/launcher_setup.hpp"
#include "monitor/remote_cache.hpp"
#include "plan/commands.hpp"
#include "probe/prober.hpp"

namespace cuship::exec {
namespace {

/// The workspace holds only the launchers' small files. It lies with the compilers' own temporary files, so
/// that no fault of the cache's disk reaches a compile. Most commands do not mind a TMPDIR that is missing.
fs::path place_for_workspace() {
  std::error_code missing;
  const fs::path usual = fs::temp_directory_path(missing);
  return !on_windows && (missing || write_denial(usual)) ? "/tmp" : temporary_folder();
}

plan::CompilePlan plan_to_exec(config::Variant variant, const Strings& argv, const fs::path& workspace,
                               bool gives_jobs) {
  if (variant.os != host::this_os()) {
    throw Error(Failure::input, fmt::format("{} is for {}", variant.name, to_string(variant.os)),
                "name a variant for this system", variant.place("os"));
  }
  variant.preset.clear();  // Only a build that cuship configures uses it.
  // The user's build finds its own compiler and Python, so cuship chooses neither.
  variant.sysroot = false;
  variant.pythons.clear();
  variant.torches.clear();
  variant.formats.clear();
  config::learn_secrets({variant});
  notice_secrets(argv);
  const fs::path folder = fs::current_path();
  const std::string name = "exec-" + sha256(to_text(folder)).substr(0, 8);
  probe::CompileProber prober(name, folder, [] { return plan::Source{.version = "0"}; });
  if (variant.uses_cuda && prober.toolkit_for(variant) == nullptr)
    throw host::missing_toolkit(prober.machine().toolkits, variant.cuda, variant.place("cuda"));
  // The user's build has the environment that it needs, so Visual Studio is not entered.
  const plan::Facts facts = prober.probe_facts(variant, probe::Depth::quick);
  plan::CompilePlan plan = plan::make_exec_plan(name, folder, variant, facts, argv, workspace, gives_jobs);
  if (has_errors(plan.findings)) throw Error(Failure::input, errors_in(plan.findings));
  return plan;
}

/// A variant without `force-archs` leaves a command's own list alone.
Findings check_pin_held(const plan::CompilePlan& plan, const std::vector<launcher::CompileRecord>& records) {
  const auto commands = checks::further_compiles(plan, records, {});
  if (!plan.variant.uses_cuda || commands.empty()) return {};
  Findings findings;
  try {
    findings = checks::check_pins(plan, commands).findings;
  } catch (const Error& error) {
    findings = error.findings();
  }
  for (Finding& finding : findings) finding.set_severity(std::min(finding.severity, Severity::warning));
  return findings;
}

void check_compiles(const plan::CompilePlan& plan, const launcher::LauncherSettings& launcher,
                    const monitor::Interception& interception, ExecOutcome& outcome) {
  const std::vector<launcher::CompileRecord> records = launcher::read_records(launcher.records());
  const Strings strays = interception.stray_sources();
  if (outcome.ending.ok()) append(outcome.findings, check_list_applied(plan, records, strays));
  if (has_errors(outcome.findings)) outcome.ending.exit_code = static_cast<int>(Failure::check);
  monitor::CompileStats stats = monitor::record_stats(plan, launcher, records, plan.facts.measured);
  outcome.cache = std::move(stats.cache);
  outcome.timeline.compiles = std::move(stats.compiles);
  append(outcome.findings, stats.findings);
  append(outcome.findings, check_pin_held(plan, records));
  for (Finding& finding : checks::check_native_cpu(plan, records)) {
    if (finding.severity == Severity::error)
      finding.set_severity(Severity::warning);  // `exec` releases nothing.
    outcome.findings.push_back(std::move(finding));
  }
  append(outcome.findings, monitor::check_strays(strays, Severity::warning));
}

}  // namespace

ExecOutcome run_command(config::Variant variant, const Strings& argv, bool gives_jobs) {
  const SharedFolder workspace(place_for_workspace());
  const plan::CompilePlan plan = plan_to_exec(std::move(variant), argv, workspace.path(), gives_jobs);
  const monitor::Interception interception(plan.workspace);
  const launcher::LauncherSettings launcher = monitor::set_up_launcher(plan, &interception);
  std::optional<monitor::RemoteCache> remote(std::in_place, plan, launcher);
  write_file(plan.workspace.binary_log(), "");

  Command command = plan::command_for(
      plan, interception.applied_to(plan::with_jobs(plan.compile.at(0), plan.parallelism.jobs)));
  command.argv = argv;  // The user's words are not searched for placeholders.
  const double began = steady_seconds();
  ExecOutcome outcome{run_in_foreground(command), plan.parallelism.jobs, plan.cache, {}, plan.findings};
  outcome.timeline = {plan.variant.name, {{argv.front(), began, steady_seconds()}}};
  if (!outcome.ending.errors.empty()) {
    outcome.findings = {{"", fmt::format("cannot run {}: {}", argv.front(), outcome.ending.errors),
                         "check its name and its permissions, and that its folder is on PATH"}};
    return outcome;
  }
  if (outcome.ending.signal != 0) remote.reset();  // Whoever stopped the command wants no more waiting.
  try {
    check_compiles(plan, launcher, interception, outcome);
    if (remote) append(outcome.findings, remote->finish({}));
  } catch (const std::exception& problem) {
    throw_if_interrupted();
    // The command may have deleted anything, even its working folder. Its status still stands.
    outcome.findings.push_back(
        {"cache-failed", std::string("cuship could not sum up the compiles: ") + problem.what()});
  }
  return outcome;
}

}  // namespace cuship::exec
