#pragma once

// Fills the archives that a variant's `archives` names, from the release's stage.

#include "base/log.hpp"
#include "plan/plan.hpp"

namespace cuship::package {

/// If an artifact takes debug symbols, moves those of each staged ELF file to NAME.debug beside it, where a
/// debugger looks. NVIDIA's libraries stay as they are.
void separate_debug_symbols(const plan::Plan& plan, Log& log);

/// Moves what each extra archive takes to that archive's own stage. Throws an input error for a pattern that
/// matches nothing, and if nothing is left.
void fill_extra_archives(const plan::Plan& plan);

}  // namespace cuship::package
