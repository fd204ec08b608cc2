#pragma once

// A GPU on older code is covered only if the compile that made this code was searched for gates.

#include "audit/coverage.hpp"

namespace cuship::audit {

/// gates-incomplete, for what `gpu` would run of `choice` and the build has not searched. Each message goes
/// on from "on GPU, ".
Findings check_searched(const Code& code, const ImageChoice& choice, int gpu, const Request& request);

/// Whether check_searched() has nothing for any of the code.
bool is_searched(const Code& code, int gpu, const Request& request);

/// Whether some compiles are known, and one of the project's modules comes from none of them.
bool has_module_of_unknown_origin(const std::vector<Code>& codes, const Request& request);

}  // namespace cuship::audit
