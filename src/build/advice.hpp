#pragma once

#include "compiler/diagnosis.hpp"
#include "plan/compile_plan.hpp"

namespace cuship::build {

/// The cause and the fix of a failure that cuship knows. Else empty.
std::string advice_on(const plan::CompilePlan& plan, const compiler::Diagnosis& diagnosis);

}  // namespace cuship::build
