#pragma once

#include "base/text.hpp"

namespace cuship {

/// The lines that differ between two versions of a text, led by "- " or "+ ". A heading before each group
/// gives its line in `after`.
Strings line_changes(std::string_view before, std::string_view after);

}  // namespace cuship
