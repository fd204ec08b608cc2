#pragma once

// Lays sizes out as rectangles that are as square as may be.

#include <vector>

namespace cuship::size {

struct Rectangle {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;
};

/// One rectangle for each of `sizes`, which are above 0 and largest first. Together they fill `space`.
std::vector<Rectangle> squarify(const std::vector<double>& sizes, Rectangle space);

}  // namespace cuship::size
