#pragma once

#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace cuship::cuda {

/// The cells of each row of a tab-separated table. Lines that start with # are comments.
inline std::vector<Strings> table_rows(std::string_view text) {
  std::vector<Strings> rows;
  for (const std::string& line : split(text, "\n")) {
    if (!line.starts_with('#')) rows.push_back(split(line, "\t"));
  }
  return rows;
}

}  // namespace cuship::cuda
