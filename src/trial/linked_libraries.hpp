#pragma once

#include "plan/plan.hpp"

namespace cuship::trial {

/// Patterns such as libpng16.so* for the shared libraries that `links` take from this machine, and that are
/// neither NVIDIA's nor on most systems. Empty on Windows, where a link does not name its DLLs.
Strings linked_libraries(const plan::Plan& plan, const std::vector<Strings>& links);

}  // namespace cuship::trial
