#pragma once

#include "init/setting.hpp"
#include "init/trial.hpp"

namespace cuship::init {

/// Has the linker look among the toolkit's stubs of the driver's libraries.
Setting stubs_for_linker(const Trial& trial);

/// What the targets and links of a trial show that `variant` lacks.
Settings learned_settings(const std::string& project, const config::Variant& variant, const Trial& trial);

}  // namespace cuship::init
