#include "build/failed_run.hpp"

#include "build/advice.hpp"
#include "monitor/compile_names.hpp"
#include "plan/commands.hpp"

namespace cuship::build {
namespace {

/// The file of the user's checkout that a tool in `folder` has `printed`, by way of the workspace's links or
/// in a command's copy. Nothing if there is no such file anywhere.
std::optional<fs::path> true_path(const plan::CompilePlan& plan, const launcher::LauncherSettings& launcher,
                                  const fs::path& folder, const std::string& printed) {
  std::error_code unusable;
  // The linker reads this name for the working folder from the debug information.
  fs::path file = monitor::real_path(launcher, folder, replace_all(printed, "/proc/self/cwd/", ""));
  if (printed.empty() || !fs::is_regular_file(file, unusable)) return std::nullopt;
  if (plan.variant.build_kind() != config::BuildKind::command || !is_within(file, plan.workspace.tree()))
    return file;
  const fs::path original =
      (plan.source / file.lexically_relative(plan.workspace.build())).lexically_normal();
  return fs::is_regular_file(original, unusable) ? original : file;
}

/// The excerpt with the true path of each file that it names with a line, as in `k.cu(3)` or `k.h:3`.
std::string excerpt_with_true_paths(const plan::CompilePlan& plan, const launcher::LauncherSettings& launcher,
                                    const fs::path& folder, const compiler::Diagnosis& diagnosis) {
  const auto with_true_path = [&](const std::string& text, const std::string& printed) {
    const std::optional<fs::path> file = true_path(plan, launcher, folder, printed);
    return file ? replace_all(text, printed, to_text(*file)) : text;
  };
  const std::string first = diagnosis.location().file;
  Strings lines = diagnosis.excerpt();
  for (std::string& line : lines) {
    // The first file's name is known whole, even if it has spaces.
    if (!first.empty() && line.starts_with(first)) {
      line = with_true_path(first, first) + line.substr(first.size());
      continue;
    }
    Strings words = split_exactly(line, ' ');
    for (std::string& word : words) {
      const std::string printed = word.substr(0, word.find_first_of(":(", 2));
      if (word.starts_with("../") || printed != word) word = with_true_path(word, printed);
    }
    line = join(words, " ");
  }
  return join(lines, "\n  ");
}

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
    const auto file = true_path(plan, launcher, record.folder, diagnosis.location().file);
    const bool makes_it = replace_all(record.output, "\\", "/") == output;
    if (!output.empty() && !makes_it && !file) continue;
    const bool is_its_source = file && file == true_path(plan, launcher, record.folder, record.source);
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
  const std::string excerpt = excerpt_with_true_paths(plan, launcher, repeat.folder, failure.diagnosis);
  Finding finding{rule_of(failure), failure.subject(plan), "", failure.diagnosis.location()};
  if (const auto file = true_path(plan, launcher, repeat.folder, finding.location.file)) {
    finding.location.file = to_text(*file);
  } else {
    finding.location = {};
  }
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
