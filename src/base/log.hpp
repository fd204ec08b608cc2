#pragma once

// What a build tells its user and its log file, and how long each phase took.

#include <fstream>
#include <functional>
#include <mutex>
#include <string_view>
#include <vector>

#include "base/finding.hpp"
#include "base/interrupt.hpp"
#include "base/process.hpp"
#include "base/span.hpp"

namespace cuship {

/// What a build is compiling now.
struct Activity {
  std::vector<Span> running;  ///< Each is named after its source file, and ends at the present.
  std::optional<double> seconds_left;
};

/// How a build talks to its user. Any member may be unset.
struct Observer {
  std::function<void(std::string_view)> message;
  std::function<void(const Findings&)> findings;
  /// `fraction` is negative when it is not known.
  std::function<void(std::string_view phase, double fraction, std::string_view detail)> progress;
  std::function<void(std::string_view)> tool_output;
  std::function<void(std::string_view)> step_done;  ///< It gets a line for each finished compile or link.
  std::function<void(const Activity&)> activity;    ///< It is called from any thread.
};

struct PhaseTime {
  std::string name;
  double seconds = 0;
};

class Log {
 public:
  /// Starts `file`, whose folder must exist. No phase runs past `deadline`.
  Log(const fs::path& file, Observer observer, Deadline deadline = {}, ProcessRunner runner = cuship::run);

  /// Runs `work`, and adds its time to the phase of this name.
  void phase(const std::string& name, const std::function<void()>& work);
  void progress(double fraction, std::string_view detail = {}) const;
  void say(std::string_view message);
  const Observer& observer() const { return observer_; }

  /// Reports each warning and note once; then, if there are errors, throws them as a failed check.
  void check(const Findings& findings);

  /// Runs `command` with its output in the log, and returns its exit status. It `leaves_nothing`.
  int run(const Command& command, const std::function<void(std::string_view)>& on_line = {});

  /// Keeps the shell's `line` as a script beside the log. Returns the end of a fix, which names the two.
  std::string how_to_repeat(const std::string& line);

  /// The sum for each phase, in the order in which they began.
  std::vector<PhaseTime> times() const;
  /// Each run of a phase, and each command.
  const std::vector<Span>& phases() const { return phases_; }
  const std::vector<Span>& commands() const { return commands_; }
  /// The warnings and notes that have been reported.
  const Findings& findings() const { return findings_; }

 private:
  void write(std::string_view line);

  fs::path path_;
  Observer observer_;
  Deadline deadline_;
  ProcessRunner runner_;
  std::string phase_;
  std::vector<Span> phases_;
  std::vector<Span> commands_;
  Findings findings_;
  std::mutex file_mutex_;
  std::ofstream file_;
};

}  // namespace cuship
