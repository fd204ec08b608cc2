#pragma once

#include <functional>
#include <string_view>

#include "base/finding.hpp"
#include "init/starter.hpp"

namespace cuship::trial {

/// Corrects `traits` by configuring the project in a scratch folder, where it can, and returns the faults
/// that remain. `file` is where the matrix will be.
Findings check_starter(init::ProjectTraits& traits, const init::StarterOptions& options, const fs::path& file,
                       const std::function<void(std::string_view)>& say);

/// Names each GPU that has native code by the project's own build files, and would have none by the matrix.
Findings check_dropped_archs(const init::ProjectTraits& traits, const init::StarterOptions& options,
                             const fs::path& file);

}  // namespace cuship::trial
