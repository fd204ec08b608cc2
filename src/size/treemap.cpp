// The method is that of Bruls, Huizing and van Wijk: fill a strip along the shorter side for as long as that
// makes its worst rectangle squarer.

#include "size/treemap.hpp"

#include <algorithm>
#include <numeric>

namespace cuship::size {

std::vector<Rectangle> squarify(const std::vector<double>& sizes, Rectangle space) {
  const double scale = space.width * space.height / std::accumulate(sizes.begin(), sizes.end(), 0.0);
  std::vector<Rectangle> rectangles;
  for (std::size_t first = 0; first < sizes.size(); first = rectangles.size()) {
    const bool is_upright = space.width >= space.height;
    const double side = is_upright ? space.height : space.width;
    const auto worst_ratio = [&](double sum, std::size_t last) {
      const double square = sum * sum * scale / (side * side);
      return std::max(sizes[first] / square, square / sizes[last]);
    };
    double sum = sizes[first];
    std::size_t end = first + 1;
    for (; end < sizes.size() && worst_ratio(sum + sizes[end], end) <= worst_ratio(sum, end - 1); ++end)
      sum += sizes[end];
    const double depth = sum * scale / side;
    double along = 0;
    for (std::size_t i = first; i < end; ++i) {
      const double length = side * sizes[i] / sum;
      rectangles.push_back(is_upright ? Rectangle{space.x, space.y + along, depth, length}
                                      : Rectangle{space.x + along, space.y, length, depth});
      along += length;
    }
    (is_upright ? space.x : space.y) += depth;
    (is_upright ? space.width : space.height) -= depth;
  }
  return rectangles;
}

}  // namespace cuship::size
