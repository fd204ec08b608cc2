#pragma once

// How `plan` and `reproduce` show a plan. Secrets are withheld.

#include <string>

#include "base/json.hpp"
#include "plan/plan.hpp"

namespace cuship::cli {

/// Each decision with its reason, and the release's files. `verbose` adds every other file, variable and
/// command.
std::string plan_text(const plan::Plan& plan, bool verbose);
/// A line for each plan.
std::string plans_table(const std::vector<plan::Plan>& plans);

/// One variant of `plan --json`.
Json plan_json(const plan::Plan& plan);

}  // namespace cuship::cli
