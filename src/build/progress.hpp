#pragma once

#include <map>

#include "base/log.hpp"
#include "launcher/compile_record.hpp"
#include "launcher/settings.hpp"
#include "plan/compile_plan.hpp"

namespace cuship::build {

/// Turns a build tool's output into progress lines that tell hits from compiles.
class Progress {
 public:
  Progress(const plan::CompilePlan& plan, const launcher::LauncherSettings& launcher, Log& log)
      : plan_(plan), log_(log), records_(launcher.records()) {}

  void read(std::string_view line);
  /// Reports the finished compiles that no line of the build tool has named.
  void finish();

 private:
  struct Finished {
    std::string source;
    std::string how;  ///< Such as "cached".
  };

  void report(double fraction, std::string_view step) const;
  void take_new_records();

  const plan::CompilePlan& plan_;
  Log& log_;
  launcher::RecordFollower records_;
  std::map<std::string, Finished> unreported_;  ///< By the object's name in the build folder.
};

}  // namespace cuship::build
