#pragma once

#include <string>

#include "base/files.hpp"

namespace cuship::binary {

/// The name that the loader asks for when it wants this ELF library. Empty for any other file.
std::string loader_name_of(const fs::path& file);

}  // namespace cuship::binary
