#pragma once

// The gates of a build, and a warning for whatever it compiled that could not be searched for them.

#include "audit/gates.hpp"
#include "plan/compile_commands.hpp"
#include "plan/plan.hpp"
#include "release/launcher_files.hpp"

namespace cuship::release {

/// For a variant's `command`, whose compiles are known only from the records that they leave.
audit::Gates gates_of_records(const plan::Plan& plan, const std::vector<CompileRecord>& records);

/// Marks `gates` as incomplete if nvcc compiled any `sources` past the launcher.
void add_stray_compiles(audit::Gates& gates, const plan::Plan& plan, const Strings& sources);

}  // namespace cuship::release
