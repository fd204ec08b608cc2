#pragma once

#include <vector>

#include "init/setting.hpp"
#include "init/trial.hpp"

namespace cuship::init {

/// Settings to try together.
struct Remedy {
  Settings settings;
  /// It is a long shot, so an error that follows from it is no progress.
  bool is_unlikely = false;
};

/// What to add after `trial` of `variant`, the likeliest first.
std::vector<Remedy> remedies(const ProjectTraits& traits, const config::Variant& variant, const Trial& trial);

}  // namespace cuship::init
