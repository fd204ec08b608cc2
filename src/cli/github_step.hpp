#pragma once

// What a command tells the GitHub Actions runner. Outside Actions, none of it is written.

#include <string>
#include <vector>

#include "base/finding.hpp"
#include "release/outcome.hpp"

namespace cuship::cli {

/// While this lives, the runner takes nothing that is printed for a workflow command. The fence is written to
/// standard error, in order with the compiler output that say() passes on.
class CommandFence {
 public:
  CommandFence();
  ~CommandFence();
  CommandFence(const CommandFence&) = delete;
  CommandFence& operator=(const CommandFence&) = delete;

 private:
  std::string token_;
};

/// Shows findings at their file and line. Call it outside any fence.
void annotate(const Findings& findings);

/// The summary, outputs and annotations of the variants that were built. Call it outside any fence.
void report_builds(const std::vector<release::Outcome>& outcomes);
/// Says what stopped a command, which it also does outside Actions, and adds a summary and annotations.
void report_stop(const Findings& findings);

}  // namespace cuship::cli
