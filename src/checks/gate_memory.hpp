#pragma once

#include "audit/gates/memory.hpp"
#include "launcher/settings.hpp"
#include "plan/compile_plan.hpp"

namespace cuship::checks {

/// The plan's compiler cache, for the gate check. Empty if there is none.
audit::Memory gate_memory(const plan::CompilePlan& plan, const launcher::LauncherSettings& launcher);

}  // namespace cuship::checks
