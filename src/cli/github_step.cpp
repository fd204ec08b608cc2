#include "cli/github_step.hpp"

#include "base/error.hpp"
#include "cli/console.hpp"
#include "github/release_identity.hpp"
#include "github/runner.hpp"
#include "github/summary.hpp"

namespace cuship::cli {
namespace {

/// The runner's disk goes with the job, so the end of the log goes into a folded group of the job's own.
void show_log(const fs::path& file) {
  constexpr std::ptrdiff_t most_lines = 2000;
  const Strings lines = split_exactly(read_if_readable(file).value_or(""), '\n');
  tell_runner("::group::The build's log");
  say(join({lines.end() - std::min(most_lines, std::ssize(lines)), lines.end()}, "\n"));
  tell_runner("::endgroup::");
}

}  // namespace

void annotate(const Findings& findings) {
  if (!github::in_actions()) return;
  const fs::path workspace = resolved(to_path(get_env("GITHUB_WORKSPACE").value_or(".")));
  for (const std::string& line : github::annotation_lines(findings, workspace)) tell_runner(line);
}

void report_builds(const std::vector<release::Outcome>& outcomes) {
  if (!github::in_actions()) return;
  Findings findings;
  for (const release::Outcome& outcome : outcomes) {
    if (outcome.failure == Failure::system && !outcome.phases.empty()) show_log(outcome.plan.workspace.log());
    append(findings, outcome.findings);
    if (const auto tag = github::tag_of_run())
      append(findings, github::check_tag_ends_in(*tag, outcome.plan.facts.source.version, Severity::warning));
    github::write_summary(github::build_summary(outcome));
  }
  annotate(findings);
  github::write_outputs(github::build_outputs(outcomes));
}

void report_stop(const Findings& findings) {
  say(findings);
  annotate(findings);
  if (!github::in_actions()) return;
  try {
    github::write_summary(github::stop_summary(findings));
  } catch (const Error& error) {
    say(error.findings());  // The first failure keeps its exit status.
  }
}

}  // namespace cuship::cli
