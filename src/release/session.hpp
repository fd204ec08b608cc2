#pragma once

// What the phases of one build share: where they report, the log, and the outcome that they fill in.

#include <fstream>
#include <functional>
#include <mutex>
#include <string_view>

#include "base/process.hpp"
#include "release/outcome.hpp"

namespace cuship::release {

/// How a build talks to its user. Any member may be unset.
struct Observer {
  std::function<void(std::string_view)> message;
  std::function<void(const Finding&)> finding;
  /// `fraction` is negative when it is not known.
  std::function<void(std::string_view phase, double fraction, std::string_view detail)> progress;
  std::function<void(std::string_view)> tool_output;
};

class Session {
 public:
  /// Starts the log, in a workspace that exists.
  Session(Outcome& outcome, const Observer& observer);

  const plan::Plan& plan() const { return outcome_.plan; }
  Outcome& outcome() { return outcome_; }

  /// Runs `work`, and adds its time to the phase of this name.
  void phase(const std::string& name, const std::function<void()>& work);
  void progress(double fraction, std::string_view detail = {}) const;
  void say(std::string_view message);
  void log(std::string_view line);

  /// Reports the findings that are not errors; then, if there are errors, throws them as a failed check.
  void check(const Findings& findings);

  /// A command with the plan's environment.
  Command command(const Strings& argv) const;
  /// Runs `command` with its output in the log, and returns its exit status.
  int run(const Command& command, const std::function<void(std::string_view)>& on_line = {});

  /// "the full log is FILE", after a line that a shell would run as `command`.
  std::string how_to_repeat(const Command& command) const;

 private:
  Outcome& outcome_;
  const Observer& observer_;
  std::string phase_;
  std::mutex log_mutex_;
  std::ofstream log_;
};

}  // namespace cuship::release
