#pragma once

#include "audit/audit.hpp"

namespace cuship::audit {

/// What compiling `targets` costs: 2 for each source architecture, and 1 for each cubin. These are the shares
/// of nvcc's front end and of ptxas.
int compile_cost(const std::vector<cuda::Target>& targets);

/// The cheapest list that serves the request's GPUs at its driver with no gate crossed, but for those that it
/// accepts. A GPU that cannot have that gets the fewest crossings. Of lists that cost the same, it takes the
/// one nearest to each GPU's own architecture, oldest GPU first. The request must name a toolkit; one beyond
/// the table is taken to have the targets of the newest known.
Suggestion suggest(const Request& request, bool allow_jit = true);

}  // namespace cuship::audit
