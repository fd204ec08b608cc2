#include "init/setting_search.hpp"

#include <deque>

namespace cuship::init {
namespace {

using Result = Trial::Result;

/// The trials that drop needless settings come on top.
constexpr std::size_t most_trials = 16;

bool ends_alike(const Trial& one, const Trial& other) {
  return one.result == other.result && one.problem.message == other.problem.message;
}

/// Goes on from each remedy that changes the outcome, and drops those that do not.
class SettingSearch {
 public:
  explicit SettingSearch(const Trials& trials) : trials_(trials) {}

  Attempt run(const Settings& start) {
    best_ = {start, trial_of(start)};
    go_on_from(Attempt(best_));
    Settings& kept = best_.settings;
    for (const Setting& setting : Settings(kept.rbegin(), kept.rend() - std::ssize(start))) {
      if (has(kept, setting)) keep_if_needed(setting, start.size());
    }
    return best_;
  }

 private:
  const Trial& trial_of(const Settings& settings) {
    const auto known = std::ranges::find(tried_, settings, &Attempt::settings);
    return (known != tried_.end() ? *known
                                  : tried_.emplace_back(Attempt{settings, trials_.try_out(settings)}))
        .trial;
  }

  void go_on_from(const Attempt& from) {
    for (const Remedy& remedy : trials_.remedies(from.settings, from.trial)) {
      if (best_.trial.result == Result::settled || tried_.size() >= most_trials) return;
      Attempt next{from.settings};
      for (const Setting& setting : remedy.settings) {
        std::erase_if(next.settings, [&](const Setting& earlier) { return setting.replaces(earlier); });
        if (!has(next.settings, setting)) next.settings.push_back(setting);
      }
      if (has(tried_, next.settings, &Attempt::settings)) continue;
      next.trial = trial_of(next.settings);
      next.is_past_no_cuda =
          from.is_past_no_cuda || (from.trial.result == Result::no_cuda && !remedy.is_unlikely);
      const bool is_alike = ends_alike(from.trial, next.trial);
      // Of two errors, the later one is reported, since the earlier one has been overcome.
      const bool has_next_error = next.trial.result != Result::no_cuda && !is_alike && !remedy.is_unlikely;
      if (next.rank() > best_.rank() || (next.rank() == best_.rank() && has_next_error)) best_ = next;
      // One switch may only bring out another.
      const bool has_new_options =
          next.trial.result == Result::no_cuda && next.trial.options.size() > from.trial.options.size();
      if ((next.rank() >= from.rank() || from.trial.result == Result::no_cuda) &&
          (!is_alike || has_new_options))
        go_on_from(next);
    }
  }

  /// The first `given` settings stay.
  void keep_if_needed(const Setting& setting, std::size_t given) {
    const auto is_it = [&](const Setting& other) {
      return other == setting || (other.is_for_list() && setting.is_for_list());
    };
    Settings without = best_.settings;
    without.erase(std::remove_if(without.begin() + static_cast<std::ptrdiff_t>(given), without.end(), is_it),
                  without.end());
    const Trial& trial = trial_of(without);
    if (ends_alike(trial, best_.trial) ||
        (trial.result > best_.trial.result && trial.result != Result::no_cuda)) {
      best_.settings = without;
      best_.trial = trial;
      return;
    }
    std::ranges::find_if(best_.settings, is_it)->why = "without this, " + ending_of(trial);
  }

  const Trials& trials_;
  std::deque<Attempt> tried_;
  Attempt best_;
};

}  // namespace

int Attempt::rank() const {
  if (trial.result == Result::configure_fails) return is_past_no_cuda ? 2 : 0;
  return trial.result == Result::no_cuda ? 1 : 1 + static_cast<int>(trial.result);
}

Attempt find_settings(const Settings& start, const Trials& trials) {
  return SettingSearch(trials).run(start);
}

std::string ending_of(const Trial& trial) {
  const Location& place = trial.problem.location;
  switch (trial.result) {
    case Result::configure_fails:
      return place.line == 0
                 ? "configuring fails"
                 : "configuring fails at " +
                       to_string(Location{printable(to_text(to_path(place.file).filename())), place.line});
    case Result::no_cuda:
      return "nothing is compiled with nvcc";
    case Result::other_list:
      return "the project compiles for other architectures";
    case Result::flags_refused:
      return "nvcc refuses the project's flags";
    case Result::source_fails:
      return trial.removal ? "the toolkit lacks " + trial.removal->what : "the source does not compile";
    case Result::other_toolkit:
      return "it links the libraries of another toolkit";
    case Result::native_cpu:
      return "the code suits only the CPU that builds it";
    case Result::settled:
      break;
  }
  return "it works";
}

}  // namespace cuship::init
