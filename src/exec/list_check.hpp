#pragma once

// Under `cuship exec`, the build tool does not know that the list of architectures has changed, and keeps
// what it made for the old one. So the binaries themselves are read.

#include "launcher/compile_record.hpp"
#include "plan/compile_plan.hpp"

namespace cuship::exec {

/// Whether the binaries that the command made or found up to date have the plan's list. Only a list that is
/// forced gives errors. `strays` are the sources that were compiled past the launcher.
Findings check_list_applied(const plan::CompilePlan& plan,
                            const std::vector<launcher::CompileRecord>& records, const Strings& strays);

}  // namespace cuship::exec
