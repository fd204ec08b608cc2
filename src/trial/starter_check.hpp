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

}  // namespace cuship::trial
