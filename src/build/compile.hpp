#pragma once

#include "base/log.hpp"
#include "build/forecast.hpp"
#include "launcher/compile_record.hpp"
#include "launcher/settings.hpp"
#include "monitor/interception.hpp"
#include "plan/compile_plan.hpp"

namespace cuship::build {

/// The order in which Ninja's compiles are to get their slots.
struct CompileOrder {
  Strings objects;              ///< Relative to the build folder.
  std::string_view ninja_file;  ///< The text of build.ninja.
};

/// Runs the compile steps of one build.
struct StepRunner {
  /// It is given what the killed job was making, if that is known. A build tool may take a half-written file
  /// for a finished one, so it must leave none.
  using BeforeRetry = std::function<void(const std::string& output)>;

  /// When a job is killed for memory, it halves `parallelism` and runs the step again. Throws the first
  /// compiler error, with a command that repeats it.
  void run(const plan::Step& step, const BeforeRetry& before_retry, CompileOrder order = {});

  const plan::CompilePlan& plan;
  const monitor::Interception& interception;
  launcher::LauncherSettings launcher;
  /// It starts as planned. The project may ask nvcc for threads of its own, and a compile may be killed.
  plan::Parallelism& parallelism;
  Log& log;
  Forecast forecast;
};

/// A note if a `command` took long, `seconds` in all, and left its jobs unused.
Findings check_serial_command(const plan::CompilePlan& plan,
                              const std::vector<launcher::CompileRecord>& records, double seconds);

}  // namespace cuship::build
