#pragma once

#include "base/log.hpp"
#include "base/ticker.hpp"
#include "build/forecast.hpp"
#include "launcher/compile_record.hpp"
#include "launcher/settings.hpp"
#include "plan/compile_plan.hpp"

namespace cuship::build {

/// While a build tool runs, tells an observer that wants to know which files are being compiled, and how long
/// the rest will take. Nothing else may use `forecast` meanwhile.
class ActivityWatch {
 public:
  ActivityWatch(const plan::CompilePlan& plan, const launcher::LauncherSettings& launcher, Forecast& forecast,
                const Observer& observer);
  ~ActivityWatch();
  ActivityWatch(const ActivityWatch&) = delete;
  ActivityWatch& operator=(const ActivityWatch&) = delete;

 private:
  Activity look() noexcept;

  const plan::CompilePlan& plan_;
  const int slots_;
  Forecast& forecast_;
  const Observer& observer_;
  launcher::RecordFollower begun_;
  launcher::RecordFollower ended_;
  std::map<std::string, Span> running_;  ///< By the object's name.
  std::optional<Ticker> ticker_;
};

}  // namespace cuship::build
