#pragma once

#include <map>
#include <optional>

#include "plan/measurements.hpp"

namespace cuship::build {

/// Works out the time that a build's compiles have left, from what each took when it last ran.
class Forecast {
 public:
  Forecast() = default;
  /// `expected` holds only the objects that this build will ask for. A CUDA file has `archs` architectures.
  Forecast(plan::Measurements expected, int archs) : waiting_(std::move(expected.compiles)), archs_(archs) {}

  /// A hit takes no seconds.
  void finish(const std::string& object, double seconds);

  /// `running` gives the seconds that each running object has had. The files that wait are taken to cost the
  /// same share of their measured times as those so far, since some will be hits. Nothing if no measured file
  /// is left.
  std::optional<double> seconds_left(const std::map<std::string, double>& running, int slots) const;

 private:
  std::map<std::string, plan::CompileCost> waiting_;  ///< It includes those that run.
  int archs_ = 1;
  double measured_so_far_ = 0;
  double taken_so_far_ = 0;
};

}  // namespace cuship::build
