#pragma once

#include "config/matrix.hpp"
#include "init/trial.hpp"

namespace cuship::init {

/// What the user can do about the trial's problem.
std::string fix_by_hand(const config::Variant& variant, const Trial& trial);

}  // namespace cuship::init
