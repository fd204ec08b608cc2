#pragma once

#include "base/json.hpp"
#include "plan/plan.hpp"

namespace cuship::release {

/// The variant with its defaults and profile resolved, in the keys of a matrix, so that it loads as one. Keys
/// that cannot change the release are left out, and secrets are withheld.
Json resolved_variant_json(const plan::Plan& plan);

/// [{"name", "argv"}], with secrets withheld.
Json steps_json(const plan::Plan& plan);

}  // namespace cuship::release
