#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "base/json.hpp"
#include "base/redaction.hpp"
#include "monitor/timeline.hpp"

namespace cuship::monitor {
namespace {

/// Hands out rows to spans, which must come in the order of their starts.
class Rows {
 public:
  /// The first row that is free when `span` begins, counted from 0.
  int take(const Span& span) {
    auto row = std::ranges::find_if(ends_, [&](double end) { return end <= span.begin; });
    if (row == ends_.end()) row = ends_.insert(row, 0);
    *row = span.end;
    return static_cast<int>(row - ends_.begin());
  }

 private:
  std::vector<double> ends_;
};

class TraceWriter {
 public:
  explicit TraceWriter(double origin) : origin_(origin) {}

  void add(const Timeline& timeline) {
    ++process_;
    named_.clear();
    add_name("process_name", 0, timeline.name);
    for (const Span& phase : timeline.phases) add_event(phase, "phase", 0, Json::object());
    std::vector<TimedCompile> jobs = timeline.compiles;
    for (const Span& step : timeline.other_steps) jobs.push_back({step});
    std::ranges::stable_sort(jobs, {}, [](const TimedCompile& job) { return job.span.begin; });
    Rows rows;
    for (TimedCompile& job : jobs) add_job(job, (rows.take(job.span) + 1) * rows_per_job);
  }

  std::string text() const { return "{\"traceEvents\": [\n" + join(events_, ",\n") + "\n]}\n"; }

 private:
  /// A viewer nests the events of one row, so the steps that run beside each other get the rows below.
  static constexpr int rows_per_job = 1000;

  void add_job(TimedCompile& job, int row) {
    if (job.decision.empty()) return add_event(job.span, "other", row, Json::object());
    add_event(job.span, "file", row,
              {{"object", job.object}, {"cache", job.decision}, {"why", redacted(job.why)}});
    std::ranges::stable_sort(job.steps, {}, [](const launcher::StepTime& step) { return step.span.begin; });
    add_event(
        {"cache " + job.decision, job.span.begin, job.steps.empty() ? job.span.end : job.steps[0].span.begin},
        "cache", row, {{"why", redacted(job.why)}});
    Rows beside;
    for (const launcher::StepTime& step : job.steps) {
      if (step.decision.empty()) {
        add_event(step.span, "compiler", row, Json::object());
        continue;
      }
      Span span = step.span;
      if (!step.arch.empty()) span.name += " " + step.arch;
      if (step.decision != "ran") span.name += " (" + step.decision + ")";
      add_event(span, "step", row + beside.take(span),
                {{"file", job.span.name}, {"arch", step.arch}, {"cache", step.decision}});
    }
  }

  void add_event(const Span& span, const char* category, int row, const Json& details) {
    if (!has(named_, row)) {
      named_.push_back(row);
      const int job = row / rows_per_job;
      const int below = row % rows_per_job;
      add_name("thread_name", row,
               row == 0 ? "phases" : fmt::format("job {}{}", job, below == 0 ? "" : ", in parallel"));
    }
    const auto microseconds = [&](double time) { return std::llround((time - origin_) * 1e6); };
    append({{"name", redacted(span.name)},
            {"cat", category},
            {"ph", "X"},
            {"ts", microseconds(span.begin)},
            {"dur", microseconds(span.end) - microseconds(span.begin)},
            {"pid", process_},
            {"tid", thread_of(row)},
            {"args", details}});
  }

  void add_name(const char* kind, int row, const std::string& name) {
    append({{"name", kind},
            {"ph", "M"},
            {"pid", process_},
            {"tid", thread_of(row)},
            {"args", {{"name", name}}}});
  }

  /// Perfetto takes a thread's number to be unique among all processes.
  std::int64_t thread_of(int row) const { return std::int64_t{process_} * 1000 * rows_per_job + row; }

  void append(const Json& event) {
    events_.push_back(event.dump(-1, ' ', false, Json::error_handler_t::replace));
  }

  double origin_;
  int process_ = 0;
  std::vector<int> named_;
  Strings events_;
};

}  // namespace

std::string chrome_trace(const std::vector<Timeline>& timelines) {
  double origin = std::numeric_limits<double>::max();
  for (const Timeline& timeline : timelines) {
    for (const Span& phase : timeline.phases) origin = std::min(origin, phase.begin);
  }
  TraceWriter writer(origin);
  for (const Timeline& timeline : timelines) writer.add(timeline);
  return writer.text();
}

}  // namespace cuship::monitor
