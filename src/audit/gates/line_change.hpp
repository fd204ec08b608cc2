#pragma once

#include <string_view>

namespace cuship::audit {

enum class LineChange {
  none,   ///< The tokens are the same, or compare the architecture with a number to the same result.
  value,  ///< Only the architecture's number stands in them, and nothing shows what it is for.
  code,
};

/// How one preprocessed line differs between two architectures, which are given as values of __CUDA_ARCH__.
LineChange change_between(std::string_view one, int one_value, std::string_view other, int other_value);

/// The name in a line such as `static constexpr int name = 8;`. Empty for a line that could do any more.
std::string_view constant_defined_by(std::string_view line);

}  // namespace cuship::audit
