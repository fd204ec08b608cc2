#pragma once

#include "base/files.hpp"

namespace cuship::index {

/// The page at the top of `site`, which has the command that installs each project from each index there.
std::string front_page(const fs::path& site);

/// Whether front_page() has written this text.
bool is_front_page(std::string_view text);

}  // namespace cuship::index
