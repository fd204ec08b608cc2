#pragma once

#include <string>
#include <string_view>

#include "base/files.hpp"
#include "base/system.hpp"
#include "host/python.hpp"

namespace cuship::plan {

// Some things are not known until a step runs. The plan has these words in their place.

/// The job count, which falls when a compile is killed for memory. Only compile steps hold it.
inline constexpr std::string_view jobs_placeholder = "${CUSHIP_JOBS}";
/// A folder that is made when the step runs.
inline constexpr std::string_view temporary_placeholder = "<temporary folder>";
/// The packed files. As a whole word of a command it stands for a word each; a variable has one to a line.
inline constexpr std::string_view archives_placeholder = "${CUSHIP_ARCHIVES}";

/// One program that a build runs.
struct Step {
  /// It is configure, compile, sdist, requirements, command, stage, before-pack, after-pack or smoke.
  std::string name;
  Strings argv;
  fs::path folder;
  Environment env;                     ///< Added to the plan's own.
  bool clean_env = false;              ///< True: `env` is all that the step sees.
  std::optional<host::Python> python;  ///< The one that it is for, where there is a step for each.
};

/// `step` with `value` in place of `placeholder`, in its words, folder and variables.
Step filled_in(Step step, std::string_view placeholder, std::string_view value);

Step with_archives(Step step, const Strings& files);

inline Step with_jobs(const Step& step, int jobs) {
  return filled_in(step, jobs_placeholder, std::to_string(jobs));
}

}  // namespace cuship::plan
