#include "release/sequence.hpp"

#include <fmt/format.h>

#include <future>

#include "audit/sources.hpp"
#include "base/stopwatch.hpp"
#include "build/audit_request.hpp"
#include "build/compile.hpp"
#include "build/configure.hpp"
#include "build/pin_check.hpp"
#include "build/run_state.hpp"
#include "build/schedule.hpp"
#include "build/shard_files.hpp"
#include "build/source_copy.hpp"
#include "build/source_gates.hpp"
#include "build/trial_compile.hpp"
#include "build/workspace.hpp"
#include "manifest/release_folder.hpp"
#include "package/patterns.hpp"
#include "package/stage.hpp"
#include "probe/checkout.hpp"
#include "release/leftovers.hpp"
#include "release/packaging.hpp"
#include "release/provenance.hpp"
#include "release/write_release.hpp"

namespace cuship::release {
namespace {

/// One build in an open workspace. It puts each phase's result in the outcome before it checks that result,
/// so that a build which fails still shows how far it came.
class Sequence {
 public:
  Sequence(const plan::Plan& plan, const BuildOptions& options, build::RunState& state, Log& log,
           Outcome& outcome)
      : plan_(plan),
        options_(options),
        state_(state),
        log_(log),
        outcome_(outcome),
        watch_(plan.workspace),
        launcher_(build::set_up_launcher(plan, &watch_)) {
    outcome.started = build::start_of_use(launcher_);
  }

  void make_release() {
    const auto& repository = plan_.facts.source.repository;
    Strings changed =
        repository ? probe::changed_files(*repository, plan_.project.source, own_folders()) : Strings{};
    prepare();
    stop_if_strict();
    plan::Measurements measured = plan_.facts.measured;
    if (options_.merge && plan_.cache) {
      log_.phase("merge", [&] {
        measured =
            build::merge_shard_files(plan_, cache::LocalStore(plan_.cache->folder), *options_.merge, log_);
      });
    }
    compile(plan_.compile, measured);
    log_.phase("check", [&] {
      check_compiles_that_ran();
      std::ranges::move(untracked_inputs(plan_, launcher_), std::back_inserter(changed));
    });

    audit::Request request = audit_request();
    request.origins = audit::origins_of(sources_.files);
    const Packaged packaged = package_release(plan_, request, options_.lists_stage, outcome_, log_);
    stop_if_strict();
    for (const fs::path& file : repository ? packaged.stale_files : std::vector<fs::path>{})
      changed.push_back(to_text(file.lexically_relative(*repository)));
    manifest::Manifest manifest = manifest_of(plan_, changed, state_.parallelism.jobs);
    manifest.timings = log_.times();
    manifest.cuda_cache = outcome_.cache.cuda;
    manifest.coverage = outcome_.audit.value();
    manifest.unsigned_files = packaged.unsigned_files;
    WrittenRelease written =
        write_release(plan_, packaged.files, packaged.attachments, packaged.bundle, std::move(manifest));
    outcome_.archives = std::move(written.archives);
    outcome_.manifest = std::move(written.manifest);
    log_.check(written.findings);
  }

  void make_shard(plan::Shard shard) {
    prepare();
    const std::vector<plan::Step> steps = uses_cmake() ? steps_of_cmake_shard(shard) : plan_.compile;
    if (!uses_cmake())
      launcher_.share = build::share_of_command(shard, options_.timings, plan_.workspace.build());
    plan::Measurements measured = plan_.facts.measured;
    measured.compiles.insert(options_.timings.compiles.begin(), options_.timings.compiles.end());
    const auto write_shard = [&](const plan::Measurements& fresh) {
      outcome_.shard_file = build::write_shard_file(plan_.artifacts.front(), launcher_.store.value(), fresh);
    };
    try {
      write_shard(steps.empty() ? plan::Measurements{} : compile(steps, measured));
    } catch (const Error& error) {
      if (is_time_limit(error.findings())) write_shard({});  // The last job takes what there is.
      throw;
    }
  }

 private:
  bool uses_cmake() const { return plan_.variant.build_kind() == config::BuildKind::cmake; }
  audit::Request audit_request() const {
    return build::request_for(plan_.variant, state_.pins, sources_.gates);
  }

  void stop_if_strict() const {
    if (options_.strict) log_.check(warnings_as_error(log_.findings()));
  }

  /// Only errors are reported before the compile. The audit of the binaries would repeat the warnings.
  Findings errors_of_configured_list() {
    audit::Request request = audit_request();
    audit::add_other_lists(request, sources_.files, false);
    return errors_in(outcome_.audit.emplace(audit::audit_list(request)).findings);
  }

  /// Folders that cuship writes to, and that may lie in the project's source.
  std::vector<fs::path> own_folders() const {
    std::vector<fs::path> folders = {plan_.facts.cache_folder, plan_.workspace.root.parent_path(),
                                     resolved(plan_.options.out)};
    if (options_.merge) folders.push_back(resolved(*options_.merge));
    return folders;
  }

  std::vector<plan::Step> steps_of_cmake_shard(plan::Shard shard) {
    const build::Costs costs = build::estimate_costs(commands_, options_.timings, plan_.workspace.build());
    const Strings share =
        build::split_into_shards(costs, shard.count).at(static_cast<std::size_t>(shard.index - 1));
    log_.say(fmt::format("shard {} of {} has {} of {}, split by {}", shard.index, shard.count, share.size(),
                         count_of(costs.size(), "object"),
                         options_.timings.compiles.empty() ? "an estimate" : "measured times"));
    if (share.empty()) return {};
    return {plan::ninja_step(plan_, share)};
  }

  /// Everything up to the long compile.
  void prepare() {
    log_.check(plan_.findings);
    if (const auto report = build::audit_planned_list(plan_))
      log_.check(errors_in(outcome_.audit.emplace(*report).findings));
    log_.phase(uses_cmake() ? "configure" : "copy", [&] {
      if (!uses_cmake()) return build::copy_checkout(plan_, outputs_in_source(plan_, options_.merge), log_);
      // CMake keeps only one core busy, so the trial compile costs no time.
      auto trial = std::async(std::launch::async, [&] { build::run_trial_compile(plan_, launcher_); });
      commands_ = build::configure(plan_, log_);
      trial.get();
    });
    log_.phase("check", [&] {
      const std::string rules = uses_cmake() ? build::build_rules(plan_) : "";
      if (!plan_.options.shard)
        log_.check(package::check_patterns_early(
            plan_, rules, build::has_custom_commands(rules) || build::has_link_commands(rules)));
      if (!uses_cmake()) return;
      if (!runs_nvcc_by_itself(rules)) return check_commands();
      launcher_.default_archs = cuda::to_gencode_flags(plan_.pins.archs);
      launcher_.default_compression = plan_.pins.compress_mode.value_or("");
    });
  }

  /// Whether CMake knows of no CUDA file, while the project has commands of its own that may compile some.
  bool runs_nvcc_by_itself(std::string_view rules) const {
    return plan_.variant.uses_cuda && std::ranges::none_of(commands_, &compiler::CompileCommand::is_cuda) &&
           build::has_custom_commands(rules);
  }

  /// Checks the configured project's compile commands against the pin, and their list against the source's
  /// gates.
  void check_commands() {
    const build::PinCheck check = build::check_pins(plan_, commands_);
    state_.pins = check.effective;
    pin_is_checked_ = true;
    Findings findings = check.findings;
    if (plan_.variant.uses_cuda) {
      audit::ComparisonOptions options = build::comparison_options(plan_, launcher_);
      sources_ = build::search_sources(plan_, state_.pins, commands_, options);
      // The quick search can be wrong, so the compiler is asked before a gate stops the build.
      if (has(errors_of_configured_list(), "gate-crossed", &Finding::rule)) {
        options.is_final = false;
        sources_ = build::compare_sources(std::move(sources_), state_.pins, options);
      }
      append(findings, errors_of_configured_list());
    }
    log_.check(findings);
    if (!check.nvcc_threads) return;
    state_.parallelism = plan::size_jobs(plan_.variant, plan_.facts.resources, plan_.facts.measured,
                                         *check.nvcc_threads, state_.pins.archs);
  }

  void schedule(const plan::Measurements& measured) const {
    const fs::path folder = plan_.workspace.build();
    const build::Costs costs = build::estimate_costs(commands_, measured, folder);
    build::put_longest_first(folder, costs);
    const auto& ninja = plan_.facts.programs.ninja;
    // A shard asks for its objects themselves, so nothing comes after them.
    if (ninja && ninja->version >= Version{{1, 12}} && !plan_.options.shard)
      build::level_critical_paths(folder, costs);
  }

  void run_steps(const std::vector<plan::Step>& steps, const std::string& python) {
    for (const plan::Step& step : steps) {
      if (step.python == python)
        build::run_compile_step(plan_, step, watch_, launcher_, state_.parallelism, log_);
    }
  }

  /// Each starts from a fresh copy, so that nothing built for one Python gets into another's wheel.
  void run_for_each_python(const std::vector<plan::Step>& steps) {
    for (const host::Python& python : plan_.facts.pythons) {
      if (&python != &plan_.facts.pythons.front()) {
        ++launcher_.pass;
        build::copy_checkout(plan_, outputs_in_source(plan_, options_.merge), log_);
      }
      log_.say("building for Python " + python.name());
      build::begin_pass(plan_, python);
      run_steps(steps, python.name());
      if (plan_.options.shard) return;
      package::stage_pass(plan_, python, log_);
    }
  }

  /// Returns the times of what was compiled now. Statistics are recorded also when the compile fails.
  plan::Measurements compile(const std::vector<plan::Step>& steps, const plan::Measurements& measured) {
    const Stopwatch clock;
    const auto record_stats = [&] {
      const std::vector<launcher::CompileRecord> records = launcher::read_records(launcher_.records());
      log_.check(build::check_serial_command(plan_, records, clock.seconds()));
      const build::CompileStats stats = build::record_stats(plan_, launcher_, records, measured);
      outcome_.cache = stats.cache;
      outcome_.slowest = stats.slowest;
      log_.check(stats.findings);
      return stats.fresh;
    };
    try {
      log_.phase("compile", [&] {
        if (uses_cmake()) schedule(measured);
        plan_.variant.pythons.empty() ? run_steps(steps, "") : run_for_each_python(steps);
      });
    } catch (const Error& error) {
      if (error.failure() == Failure::interrupted) throw;
      record_stats();
      if (!uses_cmake() && error.failure() == Failure::system && !is_time_limit(error.findings()))
        build::blame_toolchain(plan_, launcher_, error);
      throw;
    }
    return record_stats();
  }

  /// Only now do generated files exist, and are the compiles of a `command` or of a custom command known.
  void check_compiles_that_ran() {
    std::vector<launcher::CompileRecord> records = launcher::read_records(launcher_.records());
    log_.check(build::check_native_cpu(plan_, records));
    // Only the files of the last Python's build are still there.
    std::erase_if(records,
                  [&](const launcher::CompileRecord& record) { return record.pass != launcher_.pass; });
    if (!plan_.variant.uses_cuda) return;
    std::vector<compiler::CompileCommand> commands = build::further_compiles(plan_, records, commands_);
    if (uses_cmake() && !pin_is_checked_) {
      const build::PinCheck check = build::check_pins(plan_, commands);
      state_.pins = check.effective;
      log_.check(check.findings);
    }
    std::ranges::move(build::compiles_that_ran(plan_, commands_), std::back_inserter(commands));
    std::ranges::stable_sort(commands, {}, &compiler::CompileCommand::file);
    const audit::ComparisonOptions options = build::comparison_options(plan_, launcher_);
    sources_ = build::compare_sources(build::search_sources(plan_, state_.pins, commands, options),
                                      state_.pins, options);
    // A command may since have removed files, or may have set variables, that its compiles needed.
    for (Finding& finding : sources_.gates.findings) finding.set_severity(Severity::warning);
    build::add_stray_compiles(sources_.gates, plan_, watch_.stray_sources());
  }

  const plan::Plan& plan_;
  const BuildOptions& options_;
  build::RunState& state_;
  Log& log_;
  Outcome& outcome_;

  // Results that later phases need.
  const build::CompileWatch watch_;
  launcher::LauncherSettings launcher_;
  bool pin_is_checked_ = false;
  std::vector<compiler::CompileCommand> commands_;
  build::Sources sources_;
};

}  // namespace

Outcome run_plan(const plan::Plan& plan, const BuildOptions& options, const Observer& observer) {
  Outcome outcome{plan};
  build::RunState state{plan.parallelism, plan.pins};
  std::optional<Log> log;
  std::optional<Error> stop;
  try {
    manifest::require_writable_out(plan.options.out);
    const build::OpenWorkspace workspace(plan, observer.message, options.deadline);
    log.emplace(plan.workspace.log(), observer, options.deadline)
        .check(manifest::settle_release_folder(plan.options.out));
    Sequence sequence(plan, options, state, *log, outcome);
    plan.options.shard ? sequence.make_shard(*plan.options.shard) : sequence.make_release();
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;
    stop = error;
  } catch (const fs::filesystem_error& problem) {
    stop = file_error(problem);
  }
  outcome.jobs = state.parallelism.jobs;
  if (log) {
    outcome.phases = log->times();
    outcome.findings = log->findings();
  }
  if (stop) {
    outcome.failure = stop->failure();
    append(outcome.findings, stop->findings());
  }
  return outcome;
}

Findings prune_cache(std::vector<Outcome>& outcomes) {
  const auto first =
      std::ranges::find_if(outcomes, [](const Outcome& outcome) { return outcome.plan.cache.has_value(); });
  if (first == outcomes.end() ||
      std::ranges::any_of(outcomes, [](const Outcome& outcome) { return outcome.failure.has_value(); }))
    return {};
  const build::Pruned pruned = build::prune_cache(first->plan, first->started);
  for (Outcome& outcome : outcomes) outcome.cache.size = pruned.size;
  append(first->findings, pruned.findings);
  return pruned.findings;
}

}  // namespace cuship::release
