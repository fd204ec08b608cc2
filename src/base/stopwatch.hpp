#pragma once

#include "base/span.hpp"

namespace cuship {

class Stopwatch {
 public:
  double seconds() const { return steady_seconds() - start_; }

 private:
  double start_ = steady_seconds();
};

}  // namespace cuship
