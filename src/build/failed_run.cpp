#include "build/failed_run.hpp"

#include "build/advice.hpp"
#include "build/printed_paths.hpp"
#include "monitor/compile_names.hpp"
#include "plan/commands.hpp"

namespace cuship::build {
namespace {

Rule rule_of(const FailedRun& failure) {
  if (failure.killed()) return {"out-of-memory"};
  return failure.diagnosis.symptoms().contains(compiler::Symptom::link_overflow) ? Rule("link-overflow")
                                                                                 : Rule("compile-failed");
}

}  // namespace

/// Any script can print anything, so words count only along with a compile or a job that failed.
bool FailedRun::killed() const {
  return (diagnosis.out_of_memory() && (compile || diagnosis.has_failed_job())) ||
         compiler::is_kill_status(status) || (compile && compiler::is_kill_status(compile->exit_code));
}

std::string FailedRun::subject(const plan::CompilePlan& plan) const {
  if (compile && !compile->source.empty()) return "compiling " + monitor::source_name(plan, *compile);
  if (!build.empty() && diagnosis.failed_output().empty()) return build;
  return diagnosis.failed_output().empty() ? "`" + command.argv.at(0) + "`"
                                           : "making " + diagnosis.failed_output();
}

std::optional<launcher::CompileRecord> failed_compile(const plan::CompilePlan& plan,
                                                      const launcher::LauncherSettings& launcher,
                                                      const compiler::Diagnosis& diagnosis) {
  const std::string& output = diagnosis.failed_output();
  std::optional<launcher::CompileRecord> best;
  std::tuple<bool, bool, bool, bool> best_fit;
  for (launcher::CompileRecord& record : launcher::read_records(launcher.records())) {
    if (record.exit_code == 0) continue;
    // A custom command may run its compiler in any folder, and call its output anything.
    const PrintedPaths paths{plan, record.folder, launcher.aliases};
    const auto file = paths.true_path(diagnosis.location().file);
    const bool makes_it = replace_all(record.output, "\\", "/") == output;
    if (!output.empty() && !makes_it && !file) continue;
    const bool is_its_source = file && file == paths.true_path(record.source);
    const std::tuple fit(makes_it, is_its_source, file.has_value(), !record.source.empty());
    if (best && fit < best_fit) continue;
    best = std::move(record);
    best_fit = fit;
  }
  return best;
}

Error compile_error(const plan::CompilePlan& plan, const launcher::LauncherSettings& launcher,
                    const FailedRun& failure, Log& log) {
  Command repeat = failure.command;
  if (failure.compile) {
    repeat = {.argv = failure.compile->argv, .folder = failure.compile->folder};
    for (const char* name : compiler::nvcc_variables) {
      if (plan.env.contains(name)) repeat.env[name] = plan.env.at(name);
    }
  }
  const PrintedPaths paths{plan, repeat.folder, launcher.aliases};
  const std::string excerpt = join(paths.true_excerpt(failure.diagnosis), "\n  ");
  Finding finding{rule_of(failure), failure.subject(plan), "",
                  paths.true_place(failure.diagnosis.location())};
  if (failure.killed()) {
    finding.message += " was killed, most likely for want of memory, even as the only job";
    finding.fix = "use a machine with more memory, add swap, or split the file";
  } else {
    finding.message += " failed" + (excerpt.empty() ? "" : ":\n  " + excerpt);
    finding.fix = advice_on(plan, failure.diagnosis);
  }
  finding.add_fix(log.how_to_repeat(plan::line_to_repeat(plan, repeat)));
  return {Failure::system, {finding}};
}

}  // namespace cuship::build
