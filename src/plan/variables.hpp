#pragma once

// The variables that cuship offers to a project's commands, and to ${NAME} in the matrix.

#include "plan/compile_plan.hpp"

namespace cuship::plan {

/// CUSHIP_PROJECT, CUSHIP_VERSION and CUSHIP_VARIANT.
Environment name_variables(const CompilePlan& plan);

/// The pinned list, in the spellings of CMake, nvcc and PyTorch.
Environment list_variables(const CompilePlan& plan);

/// All of those, with the source, the stage and the toolkit.
Environment own_variables(const CompilePlan& plan);

/// What ${NAME} can name in `env` and `stage`: cuship's own variables, and the inherited ones but for
/// secrets.
Environment matrix_variables(const CompilePlan& plan);

/// The inherited variables that look like secrets. No plan holds their values, so that none can show them.
/// command_for() fills them in.
Environment secret_variables(const CompilePlan& plan);

/// The variant's `env`. An entry that adds to its own variable stands alone where nothing is inherited.
Environment variant_environment(const CompilePlan& plan);

/// Fills in the values that the plan's environment has from the variant's `env`.
void expand_environment(CompilePlan& plan);

inline const char* path_separator(const CompilePlan& plan) {
  return plan.variant.os == Os::windows ? ";" : ":";
}

/// Puts `folder` first in a variable such as PATH.
void put_first_in(CompilePlan& plan, const std::string& variable, const fs::path& folder);

/// The variant's `cmake`, with the matrix's variables filled in. Any other ${NAME} is left for CMake.
Environment cmake_options(const CompilePlan& plan);

}  // namespace cuship::plan
