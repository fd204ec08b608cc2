#include "cli/progress_view.hpp"

#include <fmt/format.h>

#include <memory>

#include "base/folding.hpp"
#include "base/stopwatch.hpp"
#include "base/ticker.hpp"
#include "cli/console.hpp"

namespace cuship::cli {
namespace {

/// "0:07", "12:30" or "1:05:00"
std::string clock_text(double seconds) {
  const auto whole = static_cast<std::int64_t>(seconds);
  return whole < 3600 ? fmt::format("{}:{:02}", whole / 60, whole % 60)
                      : fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

/// The phase with a clock, and below it the files that have run longest, or else the tools' last line.
class LiveProgress {
 public:
  explicit LiveProgress(std::string variant) : variant_(std::move(variant)) {
    ticker_.emplace([this] { draw(); });
  }
  ~LiveProgress() {
    ticker_.reset();
    show_live({});
  }
  LiveProgress(const LiveProgress&) = delete;
  LiveProgress& operator=(const LiveProgress&) = delete;

  void set_progress(std::string_view phase, double fraction, std::string_view detail) {
    const std::scoped_lock lock(mutex_);
    if (fraction >= 0 || phase != phase_) fraction_ = fraction;
    phase_ = phase;
    detail_ = trim(detail);
  }

  void set_activity(const Activity& activity) {
    const std::scoped_lock lock(mutex_);
    activity_ = activity;
  }

 private:
  void draw() {
    constexpr std::size_t most_files = 5;
    const std::scoped_lock lock(mutex_);
    Strings lines = {fmt::format("{} {}: {}", clock_text(clock_.seconds()), variant_, phase_)};
    // The bar counts steps, of which the longest go first, so it shows only where no time is known.
    if (const double left = activity_.seconds_left.value_or(0); left >= 1) {
      lines[0] += ", about " + clock_text(left) + " left";
    } else if (fraction_ >= 0) {
      lines[0] += " " + progress_bar(fraction_);
    }
    const std::vector<Span>& running = activity_.running;
    for (std::size_t i = 0; i < std::min(running.size(), most_files); ++i)
      lines.push_back(fmt::format("  {} {}", clock_text(running[i].seconds()), running[i].name));
    if (running.size() > most_files)
      lines.push_back(fmt::format("  and {} more", running.size() - most_files));
    if (running.empty() && !detail_.empty()) lines.push_back("  " + detail_);
    show_live(lines);
  }

  const std::string variant_;
  const Stopwatch clock_;
  std::mutex mutex_;
  std::string phase_ = "prepare";
  double fraction_ = -1;
  std::string detail_;
  Activity activity_;
  std::optional<Ticker> ticker_;
};

}  // namespace

Observer console_observer(const std::string& variant, bool verbose) {
  const auto tell = [variant](std::string_view text) { say(variant + ": " + std::string(text)); };
  Observer observer{tell,
                    [verbose](const Findings& findings) { say(verbose ? findings : folded(findings)); }};
  if (verbose) observer.tool_output = [](std::string_view line) { say(line); };
  if (terminal_width()) {
    const auto live = std::make_shared<LiveProgress>(variant);
    observer.progress = std::bind_front(&LiveProgress::set_progress, live);
    observer.activity = std::bind_front(&LiveProgress::set_activity, live);
    return observer;
  }
  observer.progress = [tell, current = std::make_shared<std::string>()](
                          std::string_view phase, double /*fraction*/, std::string_view /*detail*/) {
    if (*current != phase) tell(*current = phase);
  };
  if (!verbose) observer.step_done = [](std::string_view step) { say("  " + std::string(step)); };
  return observer;
}

}  // namespace cuship::cli
