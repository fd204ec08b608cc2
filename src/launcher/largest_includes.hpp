#pragma once

#include "launcher/compile_record.hpp"

namespace cuship::launcher {

/// The header that gives most of a preprocessed text, then the one that gives most of that header's, and so
/// on for a few steps. Each gives over `least_bytes`. It goes by GCC's and Clang's line markers, so for
/// MSVC's text it is empty.
std::vector<IncludedText> largest_includes(std::string_view text, std::size_t least_bytes);

}  // namespace cuship::launcher
