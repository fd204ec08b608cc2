#pragma once

// When each part of a build ran, and that as a trace.

#include "launcher/compile_record.hpp"
#include "monitor/causes.hpp"

namespace cuship::monitor {

struct TimedCompile {
  Span span;  ///< It is named after the source file.
  std::string object;
  std::string decision;  ///< "hit", "miss" or "uncached"
  std::string why;       ///< Empty for a hit.
  std::vector<launcher::StepTime> steps;
};

std::vector<TimedCompile> timed_compiles(const plan::CompilePlan& plan,
                                         const std::vector<launcher::CompileRecord>& records,
                                         const std::vector<Recompiled>& recompiled);

struct ArchTime {
  std::string arch;  ///< Such as "90a".
  double seconds = 0;
};

/// The time that cicc and ptxas took for each architecture that was really compiled, slowest first.
std::vector<ArchTime> slowest_archs(const std::vector<TimedCompile>& compiles);

/// The links and other steps that are none of `compiles`, from the text of .ninja_log. They are those of
/// Ninja's last run, which started at `ninja_began`.
std::vector<Span> other_ninja_steps(std::string_view ninja_log, double ninja_began,
                                    const std::vector<TimedCompile>& compiles);

struct Timeline {
  std::string name;
  std::vector<Span> phases;  ///< With the commands that ran within them.
  std::vector<TimedCompile> compiles;
  std::vector<Span> other_steps;
};

/// JSON in Chrome's Trace Event Format. Each timeline is a process, and its threads are rows on which no two
/// jobs overlap.
std::string chrome_trace(const std::vector<Timeline>& timelines);

}  // namespace cuship::monitor
