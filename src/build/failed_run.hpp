#pragma once

// What went wrong when a build tool failed, as its user should read it.

#include "base/log.hpp"
#include "compiler/diagnosis.hpp"
#include "launcher/compile_record.hpp"
#include "launcher/settings.hpp"
#include "plan/compile_plan.hpp"

namespace cuship::build {

/// One run of the build tool that did not succeed.
struct FailedRun {
  Command command;
  std::string build;  ///< "the build for Python 3.12", if it was a Python's.
  int status = 0;
  compiler::Diagnosis diagnosis;
  std::optional<launcher::CompileRecord> compile;  ///< The compile that failed, if it was one.

  bool killed() const;
  /// What was being done, such as "compiling k.cu".
  std::string subject(const plan::CompilePlan& plan) const;
};

/// The recorded compile that gave the first error of `diagnosis`.
std::optional<launcher::CompileRecord> failed_compile(const plan::CompilePlan& plan,
                                                      const launcher::LauncherSettings& launcher,
                                                      const compiler::Diagnosis& diagnosis);

/// The first error, with the files as the user's checkout has them, its fix, and a script that repeats it.
Error compile_error(const plan::CompilePlan& plan, const launcher::LauncherSettings& launcher,
                    const FailedRun& failure, Log& log);

}  // namespace cuship::build
