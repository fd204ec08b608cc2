#pragma once

#include "audit/audit.hpp"
#include "plan/plan.hpp"

namespace cuship::package {

/// Audits the stage of `lead` with the shared ones, as they lie once they are unpacked over each other. It
/// must load without the extra archives. Files are named as they stand in the release. A part is held to its
/// own GPUs. From the whole, the request learns which modules are NVIDIA's. `kept_wheels` are those of an
/// earlier build that stay in the release.
audit::Report audit_stages(const plan::Plan& plan, const plan::Artifact& lead,
                           const std::vector<fs::path>& kept_wheels, audit::Request& request);

/// Notes which of the inventory's modules were linked in from the toolkit's libraries.
void add_nvidia_marks(audit::Provenance& provenance, const audit::Inventory& inventory,
                      const plan::Plan& plan);

}  // namespace cuship::package
