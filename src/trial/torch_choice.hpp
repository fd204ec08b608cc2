#pragma once

#include "init/starter.hpp"

namespace cuship::trial {

/// Chooses the Python and the torch of a first matrix for a PyTorch extension: this machine's if the project
/// allows that torch, and else the newest that it does allow. If that torch is for another major version of
/// CUDA than the toolkit which was found, the toolkit follows it.
void choose_torch(init::ProjectTraits& traits, init::StarterOptions& options);

}  // namespace cuship::trial
