#pragma once

// Why each file was compiled. The store keeps the inputs of a variant's last compile of each file, so that
// they travel with the cache. They only explain a miss, and never decide one.

#include <string>
#include <vector>

#include "launcher/compile_record.hpp"
#include "launcher/settings.hpp"
#include "plan/compile_plan.hpp"

namespace cuship::monitor {

struct Recompiled {
  std::string file;
  std::string why;  ///< Such as "ggml.h changed; kernels reused".
};

/// What differs between two compiles of one file.
std::string what_changed(const launcher::CompileInputs& before, const launcher::CompileInputs& now);

/// One item for each of `records` that was no hit. Leaves their inputs in the store for the next build.
std::vector<Recompiled> explain_compiles(const plan::CompilePlan& plan,
                                         const launcher::LauncherSettings& launcher,
                                         const std::vector<launcher::CompileRecord>& records);

struct Cause {
  std::string why;
  Strings files;
};

/// The cause of most files comes first.
std::vector<Cause> grouped_by_cause(const std::vector<Recompiled>& recompiled);

/// "a.cu, b.cu, c.cu and 4 more"
std::string some_of(const Strings& names);

}  // namespace cuship::monitor
