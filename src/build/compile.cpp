#include "build/compile.hpp"

#include <fmt/format.h>

#include "build/activity.hpp"
#include "build/failed_run.hpp"
#include "build/progress.hpp"
#include "launcher/queue.hpp"
#include "launcher/shard_share.hpp"
#include "plan/commands.hpp"
#include "plan/interception.hpp"

namespace cuship::build {
namespace {

/// Each waits as a small process, so their number has a limit.
constexpr std::size_t most_queued_compiles = 200;

/// Whether `names`, from a line "FAILED: NAMES", are outputs in build.ninja, and not something that a command
/// printed.
bool names_an_output(const std::string& names, std::string_view ninja_file) {
  const std::string first = names.substr(0, names.find(' '));
  return std::ranges::any_of(Strings{first, replace_all(first, "/", "\\")}, [&](const std::string& name) {
    return contains(ninja_file, "\nbuild " + name + ":") || contains(ninja_file, "\nbuild " + name + " ");
  });
}

std::optional<FailedRun> run_build_tool(StepRunner& runner, const plan::Step& step,
                                        const CompileOrder& order) {
  auto& [plan, interception, launcher, parallelism, log, forecast] = runner;
  std::vector<fs::path> objects;
  for (const std::string& object : order.objects) objects.push_back(plan.workspace.build() / to_path(object));
  launcher::open_queue(launcher, objects);
  const int started = parallelism.jobs + static_cast<int>(std::min(objects.size(), most_queued_compiles));

  FailedRun failure{plan::command_for(plan, plan::as_run_by_hand(plan::with_jobs(step, parallelism.jobs))),
                    step.python ? "the build for " + step.python->title() : ""};
  if (step.name == "sdist") failure.build = "the build of the sdist";
  Progress progress(plan, launcher, log);
  const ActivityWatch activity(plan, launcher, forecast, log.observer());
  bool is_closed = false;
  const auto read = [&](std::string_view line) {
    const std::string& failed = failure.diagnosis.failed_output();
    const bool had_failed = !failed.empty();
    // pip indents what the backend prints.
    failure.diagnosis.read(line.substr(step.python && line.starts_with("  ") ? 2 : 0));
    // Ninja waits for all that it has started, so after a failure the compiles in the queue must give up.
    if (!had_failed && !failed.empty() && names_an_output(failed, order.ninja_file)) {
      launcher::close_queue(runner.launcher);
      is_closed = true;
    }
    if (!is_closed) progress.read(line);
  };
  failure.status =
      log.run(plan::command_for(plan, interception.applied_to(plan::with_jobs(step, started))), read);
  progress.finish();
  if (failure.status == 0) return std::nullopt;
  failure.compile = failed_compile(plan, launcher, failure.diagnosis);
  return failure;
}

/// A shard gives the build empty objects for the files of other shards.
bool is_for_want_of_other_shards(const FailedRun& failure, const launcher::LauncherSettings& launcher) {
  return launcher.share && !failure.killed() && launcher::has_placeholders(launcher) &&
         (!failure.compile || failure.compile->source.empty());
}

/// Whether the build may have stopped early because it runs a program that it has compiled, such as a
/// generator.
bool may_need_all_cpp(const FailedRun& failure, const launcher::LauncherSettings& launcher) {
  if (!launcher.share || !launcher.share->shares_cpp || failure.killed() ||
      !launcher::has_cpp_placeholders(launcher))
    return false;
  return !is_for_want_of_other_shards(failure, launcher) ||
         !launcher::has_met_own_files(*launcher.share, launcher::read_records(launcher.records()));
}

/// Halves the jobs or, at one job, nvcc's threads. Returns a warning that says so.
Finding halve_parallelism(plan::Parallelism& parallelism, const std::string& killed) {
  const int before = parallelism.compiles_at_once();
  (parallelism.jobs > 1 ? parallelism.jobs : parallelism.nvcc_threads) /= 2;
  return {Rule("out-of-memory", Severity::warning),
          fmt::format("{} was killed, most likely for want of memory; going on with {} at once instead of {}",
                      killed, parallelism.compiles_at_once(), before),
          "the next build is sized from what this one measures; `memory-per-compile` sets it in advance"};
}

}  // namespace

void StepRunner::run(const plan::Step& step, const BeforeRetry& before_retry, CompileOrder order) {
  // The queue lets links run beside a full set of compiles, so a retry for want of memory does without it.
  for (;; order = {}) {
    launcher.compiles_at_once = parallelism.compiles_at_once();
    launcher.nvcc_threads = parallelism.nvcc_threads;
    launcher::write_launcher_settings(plan.workspace.launcher_settings(), launcher);
    const auto failure = run_build_tool(*this, step, order);
    if (!failure) return;
    if (may_need_all_cpp(*failure, launcher)) {
      log.say("the build failed without the other shards' C++, so this shard compiles all of that");
      launcher.share.value().shares_cpp = false;
      before_retry("");
      continue;
    }
    if (is_for_want_of_other_shards(*failure, launcher))
      return log.say(
          "the command failed after its compiles, as it may in a shard, which lacks the other shards' code");
    if (!failure->killed() || parallelism.compiles_at_once() == 1)
      throw compile_error(plan, launcher, *failure, log);
    log.check({halve_parallelism(parallelism, failure->subject(plan))});
    before_retry(failure->diagnosis.failed_output());
  }
}

Findings check_serial_command(const plan::CompilePlan& plan,
                              const std::vector<launcher::CompileRecord>& records, double seconds) {
  double sum = 0;
  double longest = 0;
  for (const launcher::CompileRecord& record : records) {
    sum += record.seconds;
    longest = std::max(longest, record.seconds);
  }
  if (plan.variant.commands.empty() || plan.parallelism.jobs == 1 || sum - longest < 60 || sum > seconds)
    return {};
  return {{"serial-command",
           fmt::format("the command seems to compile one file at a time, and this machine has room for {}",
                       plan.parallelism.jobs),
           "if its Makefile is safe in parallel, write `make -j${CUSHIP_JOBS}`",
           plan.variant.place("command")}};
}

}  // namespace cuship::build
