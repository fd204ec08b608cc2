#pragma once

// Named sizes or times of two releases, side by side.

#include <optional>
#include <string>
#include <vector>

namespace cuship {

/// Names with their sizes or times, in the order to show them.
using Amounts = std::vector<std::pair<std::string, double>>;

/// Unset where the thing does not exist.
struct AmountChange {
  std::string name;
  std::optional<double> before;
  std::optional<double> after;
  bool other_content = false;  ///< For a file of the same size.

  double growth() const { return after.value_or(0) - before.value_or(0); }
};

/// Pairs the amounts by name, in the order of `before`, with the new ones at the end.
std::vector<AmountChange> pair_amounts(const Amounts& before, const Amounts& after);

/// Renames files so that the same one has the same name on both sides, although a release's version shows in
/// its top folder (demo-1.1/) or in a library's name (libdemo.so.1.1).
void align_file_names(Amounts& before, Amounts& after);

}  // namespace cuship
