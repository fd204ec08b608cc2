#pragma once

#include "plan/plan.hpp"

namespace cuship::readiness {

/// Holds each torch that the plan builds against to its toolkit, its architecture list and its promise.
/// Without `torch` in the variant, a Python's own torch counts if the project's setup.py builds a PyTorch
/// extension.
Findings check_torch_fits(const plan::Plan& plan);

}  // namespace cuship::readiness
