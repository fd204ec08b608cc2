#pragma once

#include "audit/gates/memory.hpp"
#include "launcher/settings.hpp"
#include "plan/plan.hpp"

namespace cuship::build {

/// The plan's compiler cache, for the gate check. Empty if there is none.
audit::Memory gate_memory(const plan::Plan& plan, const launcher::LauncherSettings& launcher);

}  // namespace cuship::build
