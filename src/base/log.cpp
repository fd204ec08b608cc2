#include "base/log.hpp"

#include "base/quoting.hpp"
#include "base/redaction.hpp"

namespace cuship {
namespace {

/// Adds a span for `work` to `spans`, also if it throws.
void time_into(std::vector<Span>& spans, const std::string& name, const std::function<void()>& work) {
  const double begin = steady_seconds();
  try {
    work();
  } catch (...) {
    spans.push_back({name, begin, steady_seconds()});
    throw;
  }
  spans.push_back({name, begin, steady_seconds()});
}

}  // namespace

Log::Log(const fs::path& file, Observer observer, Deadline deadline, ProcessRunner runner)
    : path_(file),
      observer_(std::move(observer)),
      deadline_(deadline),
      runner_(std::move(runner)),
      file_(file, std::ios::binary) {}

void Log::phase(const std::string& name, const std::function<void()>& work) {
  throw_if_interrupted();
  phase_ = name;
  write("== " + name);
  progress(-1);
  time_into(phases_, name, [&] { run_until(deadline_, work); });
}

std::vector<PhaseTime> Log::times() const {
  std::vector<PhaseTime> times;
  for (const Span& phase : phases_) {
    auto found = std::ranges::find(times, phase.name, &PhaseTime::name);
    if (found == times.end()) found = times.insert(found, {phase.name});
    found->seconds += phase.seconds();
  }
  return times;
}

std::string Log::how_to_repeat(const std::string& line) {
  const fs::path script = path_.parent_path() / (on_windows ? "repeat.cmd" : "repeat.sh");
  std::ofstream(script, std::ios::binary)
      << redacted(on_windows ? replace_all(line, "%", "%%") : line) << '\n';
  return std::string(on_windows ? "to repeat it in a Native Tools prompt: " : "to repeat it: sh ") +
         native_line({to_text(script)}) + "\n  the full log is " + to_text(path_);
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
  int status = 0;
  time_into(commands_, to_text(to_path(step.argv.at(0)).filename()),
            [&] { status = runner_(step, pass_on).exit_code; });
  return status;
}

}  // namespace cuship
