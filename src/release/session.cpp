#include "release/session.hpp"

#include "base/interrupt.hpp"
#include "base/quoting.hpp"
#include "base/stopwatch.hpp"
#include "release/launcher_files.hpp"
#include "release/secrets.hpp"

namespace cuship::release {

Session::Session(Outcome& outcome, const Observer& observer)
    : outcome_(outcome), observer_(observer), log_(outcome.plan.workspace.log(), std::ios::binary) {}

void Session::phase(const std::string& name, const std::function<void()>& work) {
  throw_if_interrupted();
  phase_ = name;
  log("== " + name);
  progress(-1);
  const Stopwatch clock;
  const auto add_time = [&] {
    auto& phases = outcome_.phases;
    auto found =
        std::find_if(phases.begin(), phases.end(), [&](const PhaseTime& time) { return time.name == name; });
    if (found == phases.end()) found = phases.insert(found, {name});
    found->seconds += clock.seconds();
  };
  try {
    work();
  } catch (...) {
    add_time();
    throw;
  }
  add_time();
}

void Session::progress(double fraction, std::string_view detail) const {
  if (observer_.progress) observer_.progress(phase_, fraction, detail);
}

void Session::say(std::string_view message) {
  log(message);
  if (observer_.message) observer_.message(message);
}

void Session::log(std::string_view line) {
  const std::lock_guard lock(log_mutex_);
  log_ << line << '\n' << std::flush;
}

void Session::check(const Findings& findings) {
  Findings errors;
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::error) {
      errors.push_back(finding);
    } else if (!has(outcome_.findings, finding)) {
      outcome_.findings.push_back(finding);
      log(to_string(finding));
      if (observer_.finding) observer_.finding(finding);
    }
  }
  if (!errors.empty()) throw Error(Failure::check, errors);
}

Command Session::command(const Strings& argv) const {
  Command result{.argv = argv, .folder = plan().workspace.build(), .env = plan().env, .unset = plan().unset};
  result.env[remote_cache_variable] = plan().cache ? plan().cache->remote : "";
  result.env["NINJA_STATUS"] = "[%f/%t] ";
  return result;
}

int Session::run(const Command& command, const std::function<void(std::string_view)>& on_line) {
  log("$ " + native_line(command.argv));
  const auto pass_on = [&](std::string_view line) {
    log(line);
    if (observer_.tool_output) observer_.tool_output(line);
    if (on_line) on_line(line);
  };
  return cuship::run(command, pass_on).exit_code;
}

std::string Session::how_to_repeat(const Command& command) const {
  Strings words;
  for (const auto& [name, value] : command.env) {
    const bool ours = name == remote_cache_variable || name == "NINJA_STATUS" || name == "SOURCE_DATE_EPOCH";
    // The platform's variables are a whole developer prompt.
    if (ours || plan().facts.platform_environment.contains(name) || get_env(name) == value) continue;
    if (is_secret(name, value)) continue;
    words.push_back(on_windows ? "set \"" + name + "=" + value + "\" &&" : name + "=" + shell_line({value}));
  }
  for (const std::string& word : command.argv) words.push_back(native_line({without_secret(word)}));
  return (on_windows ? "to repeat it in a Native Tools prompt: cd /d " : "to repeat it: cd ") +
         native_line({to_text(command.folder)}) + " && " + join(words, " ") + "\n  the full log is " +
         to_text(plan().workspace.log());
}

}  // namespace cuship::release
