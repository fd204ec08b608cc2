#pragma once

#include "base/log.hpp"
#include "build/compile_watch.hpp"
#include "launcher/compile_record.hpp"
#include "launcher/settings.hpp"
#include "plan/plan.hpp"

namespace cuship::build {

/// Runs one compile step. When a compile is killed for memory, it halves `parallelism` and goes on. Throws
/// the first compiler error, with a command that repeats it.
void run_compile_step(const plan::Plan& plan, const plan::Step& step, const CompileWatch& watch,
                      launcher::LauncherSettings launcher, plan::Parallelism& parallelism, Log& log);

/// A note if a `command` took long, `seconds` in all, and left its jobs unused.
Findings check_serial_command(const plan::Plan& plan, const std::vector<launcher::CompileRecord>& records,
                              double seconds);

}  // namespace cuship::build
