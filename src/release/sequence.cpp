#include "release/sequence.hpp"

#include "audit/acceptance.hpp"
#include "audit/sources.hpp"
#include "base/stopwatch.hpp"
#include "build/driver.hpp"
#include "build/shard_files.hpp"
#include "build/trial_compile.hpp"
#include "build/workspace.hpp"
#include "checks/audit_request.hpp"
#include "checks/pin_check.hpp"
#include "checks/seen_compiles.hpp"
#include "checks/source_gates.hpp"
#include "manifest/release_folder.hpp"
#include "monitor/launcher_setup.hpp"
#include "monitor/remote_cache.hpp"
#include "package/patterns.hpp"
#include "package/pypi.hpp"
#include "package/sdist.hpp"
#include "package/stage.hpp"
#include "plan/interception.hpp"
#include "release/leftovers.hpp"
#include "release/packaging.hpp"
#include "release/provenance.hpp"
#include "release/source_changes.hpp"
#include "release/write_release.hpp"

namespace cuship::release {
namespace {

/// One build in an open workspace. It puts each phase's result in the outcome before it checks that result,
/// so that a build which fails still shows how far it came.
class Sequence {
 public:
  Sequence(const plan::Plan& plan, const BuildOptions& options, plan::Parallelism& parallelism, Log& log,
           Outcome& outcome)
      : plan_(plan),
        options_(options),
        log_(log),
        outcome_(outcome),
        pins_(plan.pins),
        interception_(plan.workspace),
        runner_{plan, interception_, monitor::set_up_launcher(plan, &interception_), parallelism, log},
        remote_(plan, runner_.launcher, plan.options.shard),
        changes_(plan, own_folders()),
        wheels_(plan),
        driver_(make_driver()) {
    outcome.started = monitor::start_of_use(runner_.launcher);
  }

  /// A build that fails still uploads what it has compiled.
  void run() {
    try {
      plan_.options.shard ? make_shard(*plan_.options.shard) : make_release();
    } catch (const Error& error) {
      if (error.failure() != Failure::interrupted) finish_uploads();
      throw;
    }
    finish_uploads();
  }

 private:
  using CudaCompiles = build::Preview::CudaCompiles;

  void make_release() {
    log_.check(check_keeps_clean_release(plan_, changes_.names()));
    prepare();
    stop_if_strict();
    if (options_.merge && plan_.cache) {
      log_.phase("merge", [&] {
        timings_ =
            build::merge_shard_files(plan_, cache::LocalStore(plan_.cache->folder), *options_.merge, log_);
      });
    }
    // This machine's own measurements say most about it.
    plan::Measurements measured = plan_.facts.measured;
    measured.compiles.merge(remote_.timings().compiles);
    measured.take(timings_);
    changes_.compile_begins();
    compile(measured);
    audit::Request request;
    log_.phase("check", [&] { request = check_compiles_that_ran(); });

    const Packaged packaged = package_release(plan_, options_, wheels_, request, outcome_, log_);
    const build::Inputs inputs = build::inputs_of_build(plan_, runner_.launcher);
    check_python_files(packaged.files, inputs);
    log_.check(changes_.build_has_ended(inputs, packaged.stale_files));
    finish_uploads();
    stop_if_strict();
    manifest::Manifest manifest = manifest_of(plan_, changes_.names(), runner_.parallelism.jobs);
    manifest.compiles = {request.provenance, sources_.gates};
    manifest.timings = log_.times();
    manifest.cuda_cache = outcome_.cache.cuda;
    manifest.coverage = outcome_.audit.value();
    manifest.parts = packaged.parts;
    manifest.unsigned_files = packaged.unsigned_files;
    WrittenRelease written = write_release(plan_, packaged.files, packaged.attachments, packaged.bundle,
                                           options_.kept, std::move(manifest));
    outcome_.archives = std::move(written.archives);
    outcome_.manifest = std::move(written.manifest);
    log_.check(written.findings);
  }

  void make_shard(plan::Shard shard) {
    prepare();
    const plan::Measurements given = options_.timings.compiles.empty() ? remote_.timings() : options_.timings;
    const bool has_share = driver_->keep_share(shard, given);
    plan::Measurements measured = plan_.facts.measured;
    measured.compiles.insert(given.compiles.begin(), given.compiles.end());
    const auto write_shard = [&] {
      outcome_.shard_file =
          build::write_shard_file(plan_.artifacts.front(), runner_.launcher.store.value(), timings_);
    };
    try {
      if (has_share) compile(measured);
    } catch (const Error& error) {
      if (is_time_limit(error.findings())) write_shard();  // The last job takes what there is.
      throw;
    }
    if (searches_sources() && preview_.cuda != CudaCompiles::listed) {
      log_.phase("check", [&] {
        const launcher::LauncherSettings& launcher = runner_.launcher;
        std::vector<launcher::CompileRecord> records = launcher::read_records(launcher.records());
        std::ranges::move(launcher::read_records(launcher.records_of_others()), std::back_inserter(records));
        search_sources(further_compiles(std::move(records)));
      });
    }
    write_shard();
  }

  /// One shard is enough to leave the quick search's result in the cache for the last job.
  bool searches_sources() const {
    const std::optional<plan::Shard>& shard = plan_.options.shard;
    return plan_.variant.uses_cuda && (!shard || shard->index == shard->count);
  }

  void finish_uploads() {
    plan::Measurements timings;
    if (!plan_.is_shard) {
      timings.take(plan_.facts.measured);
      timings.take(remote_.timings());
    }
    timings.take(timings_);
    log_.check(remote_.finish(timings));
  }

  std::unique_ptr<build::BuildDriver> make_driver() {
    if (plan_.variant.build_kind() == config::BuildKind::cmake)
      return build::make_cmake_driver(plan_, runner_);
    const auto after_copy = [this](const Findings& left_out) {
      log_.check(audit::apply_acceptances(left_out, plan_.variant.accept));
      changes_.look_again();
    };
    return build::make_command_driver(
        plan_, runner_,
        {.is_output = outputs_in_source(plan_, options_.merge),
         .stage_sdist = [this] { package::stage_sdist(plan_); },
         .has_wheel =
             [this](const host::Python& python) { return wheels_.take_earlier_wheels(python, log_); },
         .stage_wheel = [this](const host::Python& python) { wheels_.stage(python, log_); },
         .after_copy = after_copy});
  }

  audit::Request audit_request() const { return checks::request_for(plan_.variant, pins_, sources_.gates); }

  /// The files of the project's folder that the compiles have read from its copy.
  std::set<std::string> project_files_among(const build::Inputs& inputs) const {
    std::set<std::string> names;
    for (const auto& [file, digests] : inputs) {
      const fs::path name = file.lexically_relative(plan_.workspace.build());
      if (is_within(file, plan_.workspace.tree()) && fs::is_regular_file(plan_.source / name))
        names.insert(to_text(name));
    }
    return names;
  }

  void check_python_files(const std::vector<package::PackedFile>& files, const build::Inputs& inputs) const {
    for (const package::PackedFile& one : files) {
      if (one.artifact->kind == plan::Artifact::Kind::sdist)
        log_.check(package::check_sdist_is_whole(plan_, one, project_files_among(inputs)));
      const auto matches = [&](const std::string& glob) {
        return glob_match(glob, to_text(one.file.path.filename()));
      };
      if (std::ranges::any_of(options_.for_pypi, matches))
        log_.check(
            audit::apply_acceptances(package::check_for_pypi(one.file.path, false), plan_.variant.accept));
    }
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

  /// Everything up to the long compile.
  void prepare() {
    log_.check(plan_.findings);
    if (const auto report = checks::audit_planned_list(plan_))
      log_.check(errors_in(outcome_.audit.emplace(*report).findings));
    preview_ = driver_->prepare();
    log_.phase("check", [&] {
      if (!plan_.is_shard)
        log_.check(package::check_patterns_early(plan_, preview_.ninja_file, preview_.has_own_commands));
      if (preview_.cuda == CudaCompiles::listed) check_commands();
    });
  }

  /// Checks the configured project's compile commands against the pin, and their list against the source's
  /// gates.
  void check_commands() {
    const checks::PinCheck check = checks::check_pins(plan_, preview_.commands);
    pins_ = check.effective;
    Findings findings = check.findings;
    if (searches_sources()) {
      search_sources(preview_.commands);
      // The quick search can be wrong, so the compiler is asked before a gate stops the build.
      if (has(errors_of_configured_list(), "gate-crossed", &Finding::rule)) {
        audit::ComparisonOptions options = checks::comparison_options(plan_, runner_.launcher);
        options.is_final = false;
        sources_ = checks::compare_sources(std::move(sources_), pins_, options);
      }
      append(findings, errors_of_configured_list());
    }
    log_.check(findings);
    if (!check.nvcc_threads) return;
    runner_.parallelism = plan::size_jobs(plan_.variant, plan_.facts.resources, plan_.facts.measured,
                                          *check.nvcc_threads, pins_.archs);
  }

  /// Statistics are recorded also when the compile fails.
  void compile(const plan::Measurements& measured) {
    if (plan_.variant.uses_cuda) checks::ask_for_searches(plan_, options_.strict);
    const Stopwatch clock;
    const auto record_stats = [&] {
      const std::vector<launcher::CompileRecord> records = launcher::read_records(runner_.launcher.records());
      log_.check(build::check_serial_command(plan_, records, clock.seconds()));
      const monitor::CompileStats stats = monitor::record_stats(plan_, runner_.launcher, records, measured);
      outcome_.cache = stats.cache;
      outcome_.slowest = stats.slowest;
      outcome_.heavy_header = stats.heavy_header;
      outcome_.timeline.compiles = stats.compiles;
      if (const auto ninja_log = read_if_readable(plan_.workspace.build() / ".ninja_log");
          ninja_log && plan_.configure)
        outcome_.timeline.other_steps =
            monitor::other_ninja_steps(*ninja_log, log_.commands().back().begin, stats.compiles);
      timings_.take(stats.fresh);
      log_.check(stats.findings);
    };
    try {
      log_.phase("compile", [&] { driver_->compile(measured); });
    } catch (const Error& error) {
      if (error.failure() == Failure::interrupted) throw;
      record_stats();
      if (error.failure() == Failure::system && !is_time_limit(error.findings()))
        build::blame_toolchain(plan_, error);
      throw;
    }
    record_stats();
  }

  void search_sources(const std::vector<compiler::CompileCommand>& commands) {
    sources_ =
        checks::search_sources(plan_, pins_, commands, checks::comparison_options(plan_, runner_.launcher));
  }

  /// The CUDA compiles among `records` that the build system did not list.
  std::vector<compiler::CompileCommand> further_compiles(std::vector<launcher::CompileRecord> records) const {
    // The quick search needs the files, and only those of the last Python's build are still there.
    std::erase_if(records, [&](const launcher::CompileRecord& record) {
      return record.python_index != runner_.launcher.python_index;
    });
    std::ranges::stable_sort(records, {}, &launcher::CompileRecord::output);
    return checks::further_compiles(plan_, records, preview_.commands);
  }

  /// Only now do generated files exist, and are the compiles of a `command` or of a custom command known.
  /// Returns what the audit of the release is to prove.
  audit::Request check_compiles_that_ran() {
    std::vector<launcher::CompileRecord> records = launcher::read_records(runner_.launcher.records());
    log_.check(checks::check_native_cpu(plan_, records));
    if (!plan_.variant.uses_cuda) return audit_request();
    std::vector<compiler::CompileCommand> commands = further_compiles(std::move(records));
    if (preview_.cuda == CudaCompiles::in_custom_commands) {
      const checks::PinCheck check = checks::check_pins(plan_, commands);
      pins_ = check.effective;
      log_.check(check.findings);
    }
    std::ranges::move(checks::compiles_that_ran(plan_, preview_.commands), std::back_inserter(commands));
    std::ranges::stable_sort(commands, {}, &compiler::CompileCommand::file);
    search_sources(commands);
    // Without a promise, nothing depends on what the quick search has missed.
    for (Finding& finding : sources_.gates.findings) finding.set_severity(Severity::warning);
    const Strings strays = interception_.stray_sources();
    log_.check(monitor::check_strays(strays, Severity::note));
    checks::SeenCompiles seen =
        checks::read_seen_compiles(plan_, !strays.empty() || !plan::logs_strays(plan_));
    sources_.gates.compared = std::move(seen.compared);
    sources_.gates.searched = sources_.gates.searched || !sources_.gates.compared.empty();
    if (options_.kept) add_kept_compiles(*options_.kept, seen.provenance, sources_.gates);
    audit::Request request = audit_request();
    request.provenance = std::move(seen.provenance);
    return request;
  }

  const plan::Plan& plan_;
  const BuildOptions& options_;
  Log& log_;
  Outcome& outcome_;

  plan::Pins pins_;  ///< The list and compression that the project really compiles with, once that is known.
  const monitor::Interception interception_;
  build::StepRunner runner_;
  monitor::RemoteCache remote_;
  plan::Measurements timings_;  ///< What this build and its shard files have measured.
  SourceChanges changes_;
  package::WheelBuilds wheels_;
  const std::unique_ptr<build::BuildDriver> driver_;
  build::Preview preview_;
  checks::Sources sources_;
};

}  // namespace

Outcome run_plan(const plan::Plan& plan, const BuildOptions& options, const Observer& observer) {
  Outcome outcome{plan};
  plan::Parallelism parallelism = plan.parallelism;
  std::optional<Log> log;
  std::optional<Error> stop;
  try {
    manifest::require_writable_out(plan.options.out);
    const build::OpenWorkspace workspace(plan, observer.message, options.deadline);
    log.emplace(plan.workspace.log(), observer, options.deadline)
        .check(manifest::recover_release_folder(plan.options.out));
    Sequence(plan, options, parallelism, *log, outcome).run();
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;
    stop = error;
  } catch (const fs::filesystem_error& problem) {
    stop = file_error(problem);
  }
  outcome.jobs = parallelism.jobs;
  outcome.timeline.name = plan.variant.name;
  if (log) {
    outcome.phases = log->times();
    outcome.timeline.phases = log->phases();
    std::ranges::copy(log->commands(), std::back_inserter(outcome.timeline.phases));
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
  const monitor::Pruned pruned = monitor::prune_cache(first->plan, first->started);
  for (Outcome& outcome : outcomes) outcome.cache.size = pruned.size;
  append(first->findings, pruned.findings);
  return pruned.findings;
}

}  // namespace cuship::release
