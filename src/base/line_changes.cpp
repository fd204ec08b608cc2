#include "base/line_changes.hpp"

namespace cuship {

Strings line_changes(std::string_view before, std::string_view after) {
  const Strings old_lines = split_exactly(before, '\n');
  const Strings new_lines = split_exactly(after, '\n');
  const auto agree = [&](std::size_t i, std::size_t j) {
    if (i < old_lines.size() && j < new_lines.size()) return old_lines[i] == new_lines[j];
    return i == old_lines.size() && j == new_lines.size();
  };
  Strings changes;
  for (std::size_t i = 0, j = 0; i < old_lines.size() || j < new_lines.size(); ++i, ++j) {
    // The two agree again after the fewest lines that must be passed over.
    std::size_t passed = 0;
    std::size_t removed = 0;
    while (!agree(i + removed, j + passed - removed)) {
      removed = removed == passed ? 0 : removed + 1;
      passed += removed == 0 ? 1 : 0;
    }
    if (passed > 0) changes.push_back("line " + std::to_string(j + 1) + ":");
    for (const std::size_t end = i + removed; i < end; ++i) changes.push_back("- " + old_lines[i]);
    for (const std::size_t end = j + passed - removed; j < end; ++j) changes.push_back("+ " + new_lines[j]);
  }
  return changes;
}

}  // namespace cuship
