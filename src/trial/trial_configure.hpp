#pragma once

#include "init/trial.hpp"
#include "plan/plan.hpp"

namespace cuship::trial {

/// Configures the plan's project as a build would, for `cuship init`. A failure of the project's is a result.
init::Trial try_configure(const plan::Plan& plan);

}  // namespace cuship::trial
