#include "base/log.hpp"

#include "base/quoting.hpp"
#include "base/redaction.hpp"
#include "base/stopwatch.hpp"

namespace cuship {

Log::Log(const fs::path& file, Observer observer, Deadline deadline, ProcessRunner runner)
    : observer_(std::move(observer)),
      deadline_(deadline),
      runner_(std::move(runner)),
      file_(file, std::ios::binary) {}

void Log::phase(const std::string& name, const std::function<void()>& work) {
  throw_if_interrupted();
  phase_ = name;
  write("== " + name);
  progress(-1);
  const Stopwatch clock;
  const auto add_time = [&] {
    auto found =
        std::find_if(times_.begin(), times_.end(), [&](const PhaseTime& time) { return time.name == name; });
    if (found == times_.end()) found = times_.insert(found, {name});
    found->seconds += clock.seconds();
  };
  try {
    run_until(deadline_, work);
  } catch (...) {
    add_time();
    throw;
  }
  add_time();
}

void Log::progress(double fraction, std::string_view detail) const {
  if (observer_.progress) observer_.progress(phase_, fraction, detail);
}

void Log::say(std::string_view message) {
  write(message);
  if (observer_.message) observer_.message(message);
}

void Log::write(std::string_view line) {
  const std::lock_guard lock(file_mutex_);
  file_ << redacted(line) << '\n' << std::flush;
}

void Log::check(const Findings& findings) {
  Findings errors;
  Findings fresh;
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::error) {
      errors.push_back(finding);
    } else if (!has(findings_, finding)) {
      findings_.push_back(finding);
      write(to_string(finding));
      fresh.push_back(finding);
    }
  }
  if (observer_.findings) observer_.findings(fresh);
  if (!errors.empty()) throw Error(Failure::check, errors);
}

int Log::run(const Command& command, const std::function<void(std::string_view)>& on_line) {
  write("$ " + native_line(without_secrets(command.argv)));
  const auto pass_on = [&](std::string_view line) {
    write(line);
    if (observer_.tool_output) observer_.tool_output(line);
    if (on_line) on_line(line);
  };
  Command step = command;
  step.leaves_nothing = true;
  return runner_(step, pass_on).exit_code;
}

}  // namespace cuship
