#pragma once

#include "audit/audit.hpp"
#include "plan/compile_plan.hpp"

namespace cuship::checks {

/// What a variant asks the audit to prove. `gates` are those of the source; the variant's own are added.
audit::Request request_for(const config::Variant& variant, const plan::Pins& pins, audit::Gates gates = {});

/// The audit of the plan's list, before anything is configured. Nothing without CUDA, or if the variant
/// accepts that the project changes the list: it is then judged by what it really compiles.
std::optional<audit::Report> audit_planned_list(const plan::CompilePlan& plan);

}  // namespace cuship::checks
