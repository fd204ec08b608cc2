#pragma once

// Checks what was read from a CMake project by configuring it, and corrects that until the pin holds.

#include <functional>
#include <optional>

#include "init/project_traits.hpp"
#include "init/trial.hpp"

namespace cuship::init {

struct BestChoices {
  ProjectTraits traits;
  std::optional<Finding> problem;  ///< What a build would still stop with.
};

/// `try_out` configures the project as the matrix for the given traits would.
BestChoices find_best_choices(const ProjectTraits& guess,
                              const std::function<Trial(const ProjectTraits&)>& try_out);

}  // namespace cuship::init
