#pragma once

#include "config/matrix.hpp"
#include "support/support.hpp"

namespace cuship::test {

/// A matrix whose line 1 is the project, so that `rest` starts on line 2.
inline config::Matrix matrix_of(const std::string& rest) {
  return config::parse_matrix("m.yaml", "project: {name: demo}\n" + rest);
}

/// The variant `{name: v, KEYS}`, on line 2.
inline config::Variant variant_of(const std::string& keys) {
  return matrix_of("variants: [{name: v, " + keys + "}]").variants.at(0);
}

/// Every message and fix that `variant_of(keys)` is refused with.
inline std::string refusal_of(const std::string& keys) {
  return error_from([&] { variant_of(keys); }).what();
}

}  // namespace cuship::test
