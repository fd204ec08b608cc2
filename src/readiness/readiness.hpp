#pragma once

// Whether a variant can be built here. `build` stops at the first blocker, and `doctor` lists them all.

#include <optional>
#include <vector>

#include "plan/plan.hpp"
#include "probe/prober.hpp"

namespace cuship::readiness {

/// Why a variant is for some other machine than this.
struct Elsewhere {
  std::string reason;
  bool needs_toolkit = false;  ///< False: it needs another system or CPU.
};

std::optional<Elsewhere> why_not_here(const probe::Prober& prober, const config::Variant& variant);

struct Readiness {
  std::optional<plan::Plan> plan;  ///< Unset if not even its facts could be probed.
  std::vector<Error> blockers;     ///< In the order in which a user should fix them.
  /// The state of the programs and of the host compiler, whether or not it stops a build.
  Findings advice;
};

/// Probes, plans and checks. Writes nothing.
Readiness check_readiness(probe::Prober& prober, const config::Variant& variant,
                          const plan::Options& options = {});

/// A plan that is ready to run. Throws the first blocker. With `install_toolkit` set, gets the missing tools
/// first, and logs there.
plan::Plan plan_to_build(probe::Prober& prober, const config::Variant& variant,
                         const plan::Options& options = {},
                         const std::function<void(std::string_view)>& install_toolkit = {});

}  // namespace cuship::readiness
