#pragma once

// Configures a project again and again, and adds settings until a build would get to its compiles.

#include <functional>

#include "init/remedies.hpp"

namespace cuship::init {

struct Attempt {
  Settings settings;
  Trial trial;
  /// It got here by turning CUDA on. An error then says more than configuring without CUDA does.
  bool is_past_no_cuda = false;

  /// How far it came.
  int rank() const;
};

struct Trials {
  std::function<Trial(const Settings&)> try_out;
  std::function<std::vector<Remedy>(const Settings&, const Trial&)> remedies;
};

/// The attempt that came furthest. It has `start`, and only those further settings without which it would not
/// have come so far. The `why` of each says what then happens.
Attempt find_settings(const Settings& start, const Trials& trials);

/// How a trial ended, in a few words: "nothing is compiled with nvcc".
std::string ending_of(const Trial& trial);

}  // namespace cuship::init
