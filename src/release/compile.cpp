#include "release/compile.hpp"

#include <fmt/core.h>

#include "host/libraries.hpp"
#include "release/diagnosis.hpp"
#include "release/workspace.hpp"

namespace cuship::release {
namespace {

/// One run of the build tool that did not succeed.
struct FailedRun {
  Command command;
  int status = 0;
  Diagnosis diagnosis;
  std::optional<CompileRecord> compile;  ///< The compile that failed, if it was one.

  bool killed() const {
    return diagnosis.out_of_memory() || is_kill_status(status) ||
           (compile && is_kill_status(compile->exit_code));
  }

  std::string subject(const plan::Plan& plan) const {
    if (compile && !compile->source.empty()) {
      return "compiling " + to_text(to_path(compile->source).lexically_proximate(plan.project.source));
    }
    return diagnosis.failed_output().empty() ? "`" + command.argv.at(0) + "`"
                                             : "making " + diagnosis.failed_output();
  }
};

std::optional<FailedRun> run_build_tool(Session& session, const LauncherSettings& launcher,
                                        const Strings& argv) {
  FailedRun failure{session.command(argv)};
  Command watched = failure.command;
  if (!launcher.stray_flag.empty()) {
    watched.env["NVCC_PREPEND_FLAGS"] =
        launcher.stray_flag + plan::build_variable(session.plan(), "NVCC_PREPEND_FLAGS");
  }
  failure.status = session.run(watched, [&](std::string_view line) {
    failure.diagnosis.read(line);
    const auto fraction = ninja_progress(line);
    if (fraction || !session.plan().variant.commands.empty()) session.progress(fraction.value_or(-1), line);
  });
  if (failure.status == 0) return std::nullopt;
  const std::string& output = failure.diagnosis.failed_output();
  for (CompileRecord& record : read_records(launcher.records())) {
    const bool is_it = output.empty() || replace_all(record.output, "\\", "/") == output;
    if (record.exit_code != 0 && is_it) failure.compile = std::move(record);
  }
  return failure;
}

Error compile_error(const Session& session, const LauncherSettings& launcher, const FailedRun& failure) {
  const plan::Plan& plan = session.plan();
  Command repeat = failure.command;
  if (failure.compile) {
    repeat = {.argv = failure.compile->argv, .folder = failure.compile->folder};
    for (const char* name : plan::nvcc_variables) {
      if (plan.env.contains(name)) repeat.env[name] = plan.env.at(name);
    }
  }
  std::string excerpt = join(failure.diagnosis.excerpt(), "\n  ");
  for (const auto& [real, alias] : launcher.aliases) {
    const std::string printed = to_text(to_path(alias).lexically_relative(repeat.folder));
    if (printed.starts_with("..")) excerpt = replace_all(excerpt, printed + "/", real + "/");
  }
  Finding finding{"compile-failed", Severity::error,
                  failure.subject(plan) + " failed" + (excerpt.empty() ? "" : ":\n  " + excerpt),
                  session.how_to_repeat(repeat), failure.diagnosis.location()};
  if (!finding.location.file.empty()) {
    finding.location.file = to_text(real_path(launcher, repeat.folder, finding.location.file));
  }
  if (failure.killed()) {
    finding.rule = "out-of-memory";
    finding.message =
        failure.subject(plan) + " was killed, most likely for want of memory, even as the only job";
    finding.fix = "use a machine with more memory, add swap, or split the file; " + finding.fix;
  } else if (failure.diagnosis.link_overflow()) {
    finding.rule = "link-overflow";
    finding.fix =
        "the binary has passed 2 GB, which its code cannot address: drop architectures (`cuship audit "
        "--suggest`), use `compress-mode: size` with CUDA 12.8 or later, or split the library; " +
        finding.fix;
  } else if (const host::Library* library = host::library_of_header_in(excerpt);
             library != nullptr && plan.variant.uses_cuda) {
    finding.fix = fmt::format("list {} under `cuda-libraries`, and build with --install-toolkit; {}",
                              library->name, finding.fix);
  } else if (contains(excerpt, "@CXXABI_") || contains(excerpt, "@GLIBCXX_")) {
    finding.fix =
        "that library needs a newer libstdc++ than this system's: use another build of it, or a newer "
        "system; " +
        finding.fix;
  }
  return {Failure::system, {finding}};
}

/// Halves the jobs or, at one job, nvcc's threads. False if there is nothing left to give up.
bool shed_load(Session& session, LauncherSettings& launcher, const FailedRun& failure) {
  plan::Plan& plan = session.outcome().plan;
  plan::Parallelism& load = plan.parallelism;
  if (load.jobs == 1 && load.nvcc_threads == 1) return false;
  const int before = load.jobs * load.nvcc_threads;
  (load.jobs > 1 ? load.jobs : load.nvcc_threads) /= 2;
  plan::replan_steps(plan);
  launcher.nvcc_threads = load.nvcc_threads;
  write_launcher_settings(plan.workspace.launcher_settings(), launcher);
  session.check(
      {{"out-of-memory", Severity::warning,
        fmt::format("{} was killed, most likely for want of memory; going on with {} at once instead of {}",
                    failure.subject(plan), load.jobs * load.nvcc_threads, before),
        "the next build is sized from what this one measures; `memory-per-compile` sets it in advance"}});
  return true;
}

void run_until_it_fits(Session& session, LauncherSettings& launcher, const std::function<Strings()>& argv) {
  while (const auto failure = run_build_tool(session, launcher, argv())) {
    if (!failure->killed() || !shed_load(session, launcher, *failure))
      throw compile_error(session, launcher, *failure);
  }
}

}  // namespace

void compile_with_ninja(Session& session, LauncherSettings& launcher, const Strings& targets) {
  run_until_it_fits(session, launcher, [&] { return plan::compile_argv(session.plan(), targets); });
}

void compile_with_commands(Session& session, LauncherSettings& launcher) {
  for (std::size_t i = 0; i < session.plan().steps.size(); ++i) {
    run_until_it_fits(session, launcher, [&] { return session.plan().steps[i].argv; });
  }
}

}  // namespace cuship::release
