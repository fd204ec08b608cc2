#pragma once

#include <chrono>
#include <string>
#include <tuple>

namespace cuship {

/// The seconds on a clock that all processes of this machine share, and that is never set back.
inline double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Something that took time, from `begin` to `end` in steady_seconds().
struct Span {
  std::string name;
  double begin = 0;
  double end = 0;

  double seconds() const { return end - begin; }
  static auto fields(auto& self) { return std::tie(self.name, self.begin, self.end); }
};

}  // namespace cuship
