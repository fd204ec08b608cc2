#include "release/build.hpp"

#include <fmt/core.h>

#include <future>

#include "audit/acceptance.hpp"
#include "audit/gate_search.hpp"
#include "host/build_environment.hpp"
#include "release/checkout.hpp"
#include "release/compile.hpp"
#include "release/configure.hpp"
#include "release/pin_check.hpp"
#include "release/publish.hpp"
#include "release/schedule.hpp"
#include "release/source_gates.hpp"
#include "release/stage.hpp"
#include "release/stray_compiles.hpp"
#include "release/workspace.hpp"

namespace cuship::release {
namespace {

/// The phases of one build, in order, and what each hands to the next.
class Build {
 public:
  Build(Session& session, const BuildOptions& options)
      : session_(session),
        plan_(session.outcome().plan),
        options_(options),
        launcher_(set_up_launcher(plan_)) {}

  void release() {
    archive_time(plan_);  // A bad SOURCE_DATE_EPOCH should show now, not after the compile.
    const auto& repository = plan_.facts.source.repository;
    const Strings changed =
        repository ? changed_files(*repository, plan_.project.source, own_folders()) : Strings{};
    prepare();
    plan::Measurements measured = plan_.facts.measured;
    if (options_.merge && plan_.cache) {
      session_.phase("merge", [&] { merge_shard_files(session_, *options_.merge, measured); });
    }
    CacheKeeper cache(session_, launcher_);
    compile(cache, measured, plan_.variant.targets);
    if (plan_.variant.uses_cuda) session_.phase("check", [&] { complete_gates(); });
    session_.phase("stage", [&] { stage_release(session_); });
    const Package package = make_package(session_, audit::request_for(plan_.variant, pins_, gates_));
    publish(session_, package, options_.out, changed);
    if (options_.prune_cache) cache.prune();
  }

  void shard(Shard shard) {
    if (!uses_cmake() || !plan_.cache) {
      throw Error(Failure::input,
                  "a shard hands its work over through the compiler cache, and " +
                      std::string(uses_cmake() ? "that is off" : "only a CMake build can be split"),
                  "build this variant whole", plan_.variant.place("shards"));
    }
    prepare();
    const Costs costs = estimate_costs(commands_, options_.timings, plan_.workspace.build());
    const Strings share = split_into_shards(costs, shard.count).at(static_cast<std::size_t>(shard.index - 1));
    session_.say(fmt::format("shard {} of {} has {} of {}, split by {}", shard.index, shard.count,
                             share.size(), count_of(costs.size(), "object"),
                             options_.timings.compiles.empty() ? "an estimate" : "measured times"));
    plan::Measurements measured = plan_.facts.measured;
    for (const auto& [object, cost] : options_.timings.compiles) measured.compiles.emplace(object, cost);
    CacheKeeper cache(session_, launcher_);
    const plan::Measurements fresh = share.empty() ? plan::Measurements{} : compile(cache, measured, share);
    session_.outcome().shard_file = write_shard_file(plan_, shard, cache.entries(), fresh, options_.out);
  }

  void audit_only() {
    session_.phase("configure", [&] { commands_ = configure(session_, launcher_); });
    session_.phase("check", [&] { check_commands(); });
  }

 private:
  bool uses_cmake() const { return plan_.variant.commands.empty(); }

  /// Folders that cuship writes to, and that may lie in the project's source.
  std::vector<fs::path> own_folders() const {
    std::vector<fs::path> folders = {plan_.facts.cache_folder, plan_.workspace.root.parent_path(),
                                     resolved(options_.out)};
    if (options_.merge) folders.push_back(resolved(*options_.merge));
    return folders;
  }

  /// Everything up to the long compile.
  void prepare() {
    session_.check(plan_.findings);
    // A project whose changes to the list are accepted is judged by what it really compiles.
    if (audit::find_acceptance({.rule = "pin-changed"}, plan_.variant.accept) == nullptr) audit_list({});
    session_.phase(uses_cmake() ? "configure" : "copy", [&] {
      // CMake keeps one core busy, so the trial compile costs no time.
      auto trial = std::async(std::launch::async, [&] { return try_launcher(session_, launcher_); });
      if (uses_cmake()) {
        commands_ = configure(session_, launcher_);
      } else {
        copy_source(plan_.project.source, plan_.workspace.build(), own_folders());
      }
      if (!trial.get()) drop_remote_storage();
    });
    session_.phase("check", [&] {
      if (uses_cmake()) check_commands();
      if (plan_.cache)
        launcher_.survey = survey_headers(survey_request(plan_, launcher_, commands_, own_folders()));
      if (plan_.variant.uses_cuda) launcher_.stray_flag = strays_.flag();
      write_launcher_settings(plan_.workspace.launcher_settings(), launcher_);
    });
  }

  void drop_remote_storage() {
    plan_.cache.value().remote.clear();
    session_.check({{"remote-cache", Severity::warning,
                     "ccache cannot use the remote storage's URL, so this build goes without it",
                     "give a redis://, http:// or file:// URL; other schemes need a ccache that has them",
                     plan_.variant.place("remote-cache")}});
  }

  /// Stops on errors. Warnings wait for the audit of the binaries, which would repeat them.
  void audit_list(Findings findings) {
    if (plan_.variant.uses_cuda) {
      Findings found = session_.outcome()
                           .audit.emplace(audit::audit_list(audit::request_for(plan_.variant, pins_, gates_)))
                           .findings;
      std::erase_if(found, [](const Finding& finding) { return finding.severity != Severity::error; });
      append(findings, found);
    }
    session_.check(findings);
  }

  void check_commands() {
    const PinCheck check = check_pins(plan_, commands_);
    pins_ = check.effective;
    if (plan_.variant.uses_cuda)
      gates_ = audit::find_gates(commands_, plan_.project.source, plan_.env, plan_.facts.resources.cores);
    audit_list(check.findings);
    if (!check.nvcc_threads) return;
    plan_.parallelism = plan::size_jobs(plan_.variant, plan_.facts.resources, plan_.facts.measured,
                                        *check.nvcc_threads, pins_.archs);
    plan::replan_steps(plan_);
    launcher_.nvcc_threads = plan_.parallelism.nvcc_threads;
  }

  /// Adds what only the compile has shown.
  void complete_gates() {
    if (!uses_cmake()) gates_ = gates_of_records(plan_, read_records(launcher_.records()));
    add_stray_compiles(gates_, plan_, strays_.sources());
  }

  /// Returns the times of what was compiled now. The cache is accounted for also when the compile fails.
  plan::Measurements compile(CacheKeeper& cache, const plan::Measurements& measured, const Strings& targets) {
    try {
      session_.phase("compile", [&] {
        if (!uses_cmake()) return compile_with_commands(session_, launcher_);
        const fs::path manifest = plan_.workspace.build() / "build.ninja";
        write_file(manifest, longest_first(read_file(manifest),
                                           estimate_costs(commands_, measured, plan_.workspace.build())));
        compile_with_ninja(session_, launcher_, targets);
      });
    } catch (const Error& error) {
      if (error.failure() != Failure::interrupted) cache.settle(measured);
      throw;
    }
    return cache.settle(measured);
  }

  Session& session_;
  plan::Plan& plan_;
  const BuildOptions& options_;
  LauncherSettings launcher_;
  std::vector<plan::CompileCommand> commands_;
  plan::Pins pins_ = plan_.pins;  ///< As the project really compiles, once that is known.
  audit::Gates gates_;
  StrayCompiles strays_;
};

Outcome run_in_workspace(const plan::Plan& plan, const BuildOptions& options, const Observer& observer,
                         const std::function<void(Build&)>& work) {
  Outcome outcome{plan};
  const auto say = [&](std::string_view text) {
    if (observer.message) observer.message(text);
  };
  try {
    const auto lock = open_workspace(plan, [&] { say("waiting for another build of " + plan.variant.name); });
    const host::ScanExclusions exclusions({plan.workspace.root, plan.facts.cache_folder},
                                          host::toolchain_programs(plan.facts.programs, plan.facts.toolkit),
                                          say);
    Session session(outcome, observer);
    Build build(session, options);
    work(build);
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;
    outcome.failure = error.failure();
    append(outcome.findings, error.findings());
  } catch (const fs::filesystem_error& problem) {
    outcome.failure = Failure::system;
    append(outcome.findings, file_error(problem).findings());
  }
  return outcome;
}

}  // namespace

Outcome build(const plan::Plan& plan, const BuildOptions& options, const Observer& observer) {
  return run_in_workspace(plan, options, observer, [&](Build& build) {
    options.shard ? build.shard(*options.shard) : build.release();
  });
}

Outcome audit_configured(const plan::Plan& plan, const Observer& observer) {
  return run_in_workspace(plan, {}, observer, [](Build& build) { build.audit_only(); });
}

}  // namespace cuship::release
