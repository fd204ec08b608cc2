#pragma once

// Whether the real compile commands hold to the plan. Projects rewrite, replace and extend the list.

#include <optional>
#include <vector>

#include "compiler/compile_commands.hpp"
#include "plan/compile_plan.hpp"

namespace cuship::checks {

struct PinCheck {
  /// The plan's pins, with the list and compression that most CUDA files really get.
  plan::Pins effective;
  std::optional<int> nvcc_threads;  ///< The most that any command asks for.
  Findings findings;                ///< With the variant's acceptances applied.
};

PinCheck check_pins(const plan::CompilePlan& plan, const std::vector<compiler::CompileCommand>& commands);

}  // namespace cuship::checks
