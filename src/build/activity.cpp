#include "build/activity.hpp"

#include "monitor/compile_names.hpp"

namespace cuship::build {

ActivityWatch::ActivityWatch(const plan::CompilePlan& plan, const launcher::LauncherSettings& launcher,
                             Forecast& forecast, const Observer& observer)
    : plan_(plan),
      slots_(launcher.compiles_at_once),
      forecast_(forecast),
      observer_(observer),
      begun_(launcher.begun()),
      ended_(launcher.records()) {
  if (!observer.activity) return;
  fs::create_directories(launcher.begun());
  ticker_.emplace([this] { observer_.activity(look()); });
}

ActivityWatch::~ActivityWatch() {
  if (!ticker_) return;
  ticker_.reset();
  look();
  observer_.activity({});
}

Activity ActivityWatch::look() noexcept try {
  const double now = steady_seconds();
  // The ends are read first, so that the start of each is among those that are read next.
  const std::vector<launcher::CompileRecord> ended = ended_.read_new();
  for (const launcher::CompileRecord& record : begun_.read_new()) {
    // A wrapper that cuship does not know has no source, and the compiler behind it is listed in its place.
    if (!record.source.empty() || record.cuda)
      running_.emplace(monitor::object_name(plan_, record), Span{monitor::source_name(plan_, record), now});
  }
  for (const launcher::CompileRecord& record : ended) {
    const std::string object = monitor::object_name(plan_, record);
    running_.erase(object);
    forecast_.finish(object, record.seconds);
  }
  Activity activity;
  std::map<std::string, double> seconds;
  for (auto& [object, span] : running_) {
    span.end = now;
    activity.running.push_back(span);
    seconds[object] = span.seconds();
  }
  std::ranges::stable_sort(activity.running, {}, &Span::begin);
  activity.seconds_left = forecast_.seconds_left(seconds, slots_);
  return activity;
} catch (...) {
  return {};  // The build reads the same records when it ends, and reports any fault then.
}

}  // namespace cuship::build
