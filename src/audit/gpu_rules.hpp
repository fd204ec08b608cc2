#pragma once

// The rules that hold code to its promise, GPU by GPU.

#include <vector>

#include "audit/coverage.hpp"

namespace cuship::audit {

/// A finding for each promised GPU that cannot run some of `codes`, or crosses a gate in it. When nothing is
/// promised, warnings about the drivers and gates of all of `gpus`, with GPUs that fare alike named together.
Findings check_gpus(const std::vector<Code>& codes, const std::vector<int>& gpus, const Request& request);

/// Whether the GPU runs any of `code` from the other side of a gate.
bool is_degraded(const Code& code, int gpu, const Request& request);

}  // namespace cuship::audit
