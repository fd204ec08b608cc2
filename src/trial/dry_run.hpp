#pragma once

// What a variant's `command` would compile, learnt without compiling it. The commands that configure are run
// in a copy of the source, and make or Ninja is then asked what it would do.

#include "base/log.hpp"
#include "compiler/compile_commands.hpp"
#include "init/trial.hpp"
#include "plan/plan.hpp"

namespace cuship::trial {

/// Whether each command is one of the tools that `init` knows, and one of them is make or Ninja.
bool can_dry_run(const std::vector<Strings>& commands);

/// Gives the compiles, and fills in the trial's options and links. Throws if configuring fails.
std::vector<compiler::CompileCommand> dry_run(const plan::Plan& plan, Log& log, init::Trial& trial);

}  // namespace cuship::trial
