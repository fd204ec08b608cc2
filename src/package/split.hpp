#pragma once

#include "audit/audit.hpp"
#include "base/log.hpp"
#include "plan/plan.hpp"

namespace cuship::package {

/// Fills the stage of each part from the whole's, with the binaries thinned and the wheels renamed.
/// `provenance` learns where the thinned modules come from.
void fill_parts(const plan::Plan& plan, audit::Provenance& provenance, Log& log);

/// The findings, each saying which part it is about.
Findings in_part(const plan::Part& part, Findings findings);

}  // namespace cuship::package
