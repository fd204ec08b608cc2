#pragma once

// How `plan`, `build` and `reproduce` show a plan, a running build and its outcome.

#include <string>

#include "release/session.hpp"

namespace cuship::cli {

/// Each decision with its reason, then the commands.
std::string plan_text(const plan::Plan& plan);

/// A live line on a terminal, and plain lines elsewhere. `verbose` passes on all that the tools print.
release::Observer console_observer(const std::string& variant, bool verbose);

/// Coverage, time by phase, the cache, and the files written.
std::string outcome_text(const release::Outcome& outcome);

}  // namespace cuship::cli
