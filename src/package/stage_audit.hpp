#pragma once

#include "audit/audit.hpp"
#include "plan/plan.hpp"

namespace cuship::package {

/// Audits the stages of all the plan's artifacts together, as they lie once they are unpacked over each
/// other. The main archive must load without the extra ones. Files are named as they stand in the release.
/// The request learns which modules are NVIDIA's.
audit::Report audit_stages(const plan::Plan& plan, audit::Request& request);

}  // namespace cuship::package
