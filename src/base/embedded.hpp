#pragma once

#include <string_view>
#include <vector>

namespace cuship {

/// A file built into the program by cuship_embed() in cmake/Targets.cmake.
struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

}  // namespace cuship
