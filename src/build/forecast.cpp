#include "build/forecast.hpp"

#include <algorithm>

namespace cuship::build {
namespace {

double seconds_of(const plan::CompileCost& cost) { return static_cast<double>(cost.milliseconds) / 1000; }

}  // namespace

void Forecast::finish(const std::string& object, double seconds) {
  const auto finished = waiting_.extract(object);
  if (!finished) return;
  measured_so_far_ += seconds_of(finished.mapped());
  taken_so_far_ += seconds;
}

std::optional<double> Forecast::seconds_left(const std::map<std::string, double>& running, int slots) const {
  if (waiting_.empty()) return std::nullopt;
  const int slots_each = std::max(1, slots / std::max(1, static_cast<int>(running.size())));
  double not_begun = 0;
  double begun = 0;
  double rest_of_begun = 0;
  double longest = 0;
  for (const auto& [object, cost] : waiting_) {
    if (!running.contains(object)) {
      not_begun += seconds_of(cost);
      continue;
    }
    // A file's architectures compile side by side on the slots that are idle.
    const int parts = cost.cuda ? archs_ : 1;
    const double rest = std::max(0.0, seconds_of(cost) - running.at(object) * std::min(parts, slots_each));
    begun += seconds_of(cost);
    rest_of_begun += rest;
    longest = std::max(longest, rest / std::min(parts, slots));
  }
  const double share =
      measured_so_far_ + begun > 0 ? (taken_so_far_ + begun) / (measured_so_far_ + begun) : 1;
  return std::max(longest, (rest_of_begun + not_begun * share) / slots);
}

}  // namespace cuship::build
