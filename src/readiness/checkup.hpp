#pragma once

// What `doctor` finds: all that would stop a build, and advice on what would slow one.

#include <optional>
#include <vector>

#include "host/gpus.hpp"
#include "probe/prober.hpp"

namespace cuship::readiness {

struct VariantHealth {
  std::string name;
  std::string status;  ///< ready, blocked, or elsewhere
  std::string detail;
};

struct Checkup {
  probe::Machine machine;  ///< With the programs that a build would find.
  std::optional<host::GpuReport> gpus;
  std::vector<VariantHealth> variants;
  Findings findings;
};

Checkup check_variants(const config::Project& project, const std::vector<config::Variant>& variants);

/// With no matrix to say what is needed, checks every toolkit. Only the preferred one's faults are errors.
Checkup check_toolkits();

}  // namespace cuship::readiness
