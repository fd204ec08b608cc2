#include "github/workflow_file.hpp"

#include <fmt/format.h>

#include <sstream>

#include "base/error.hpp"
#include "base/process.hpp"
#include "config/yaml.hpp"
#include "github/action.hpp"
#include "github/jobs.hpp"
#include "github/machines.hpp"
#include "github/workflow.hpp"

namespace cuship::github {
namespace {

using config::YamlNode;

Strings text_lines(const std::string& text) {
  Strings lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// From `on:` to the next top-level key. Empty if there is none.
std::string triggers_in(const std::string& workflow) {
  std::string block;
  for (const std::string& line : text_lines(workflow)) {
    const bool top_level = !line.empty() && line[0] != ' ' && line[0] != '#';
    if (top_level && !block.empty()) break;
    const bool is_key = top_level && split(line.substr(0, line.find(':')), "'\"") == Strings{"on"};
    if (!block.empty() || is_key) block += line + "\n";
  }
  return block.empty() ? "" : std::string(trim(block)) + "\n";
}

/// What follows each `uses:` whose line comes after one that starts with `before`. It has any comment, which
/// is where update bots note a pinned commit's version.
Strings actions_in(const std::string& workflow, std::string_view before) {
  Strings actions;
  std::string previous;
  for (const std::string& line : split(workflow, "\n")) {
    for (const std::string_view key : {"uses: ", "- uses: "}) {
      if (line.starts_with(key) && previous.starts_with(before)) actions.push_back(line.substr(key.size()));
    }
    previous = line + "\n";
  }
  return actions;
}

Strings default_branches(const fs::path& repository) {
  const auto head = capture({"git", "symbolic-ref", "--short", "refs/remotes/origin/HEAD"}, repository);
  if (head && head->starts_with("origin/")) return {head->substr(7)};
  return {"main", "master"};
}

/// The branches on which the matrix expects runs.
Strings named_branches(const config::Github& github) {
  Strings branches = github.cache_branches;
  if (github.rolling && !has(branches, github.rolling->branch)) branches.push_back(github.rolling->branch);
  return branches;
}

std::string triggers_for(const config::Matrix& matrix, const std::string& old, const fs::path& repository) {
  if (matrix.github.triggers) return "on:\n" + config::yaml_block(*matrix.github.triggers, 2);
  if (std::string kept = triggers_in(old); !kept.empty()) return kept;
  Strings branches = default_branches(repository);
  for (const std::string& branch : named_branches(matrix.github)) {
    if (!has(branches, branch)) branches.push_back(branch);
  }
  return default_triggers(matrix, branches);
}

Findings check_triggers(const config::Github& github, const std::string& triggers, const fs::path& file) {
  Findings findings;
  if (named_branches(github).empty()) return findings;
  const YamlNode root = config::parse_yaml(triggers, to_text(file), findings);
  const YamlNode* push = root.children.at(0).child("push");
  const YamlNode* filter = push != nullptr ? push->child("branches") : nullptr;
  for (const std::string& branch : filter != nullptr ? named_branches(github) : Strings{}) {
    if (std::ranges::any_of(config::as_words(*filter),
                            [&](const std::string& glob) { return glob_match(glob, branch); }))
      continue;
    findings.push_back({"trigger-missing",
                        "the matrix names the branch " + branch + ", and a push to it starts no run",
                        "add it to `branches` under `push`",
                        github.triggers ? github.triggers->location : Location{to_text(file)}});
  }
  return findings;
}

Findings check_notes_files(const config::Github& github, const fs::path& repository) {
  Findings findings;
  for (const config::Publishing& how : {github.release, github.rolling.value_or(config::Publishing{})}) {
    if (how.notes.empty() || fs::is_regular_file(repository / to_path(how.notes))) continue;
    findings.push_back({"job-cannot-run", "the release notes " + how.notes + " do not exist",
                        "`notes` is a file, named from the top of the repository", how.places.at("notes")});
  }
  return findings;
}

/// The checks that a branch rule could require, each with its place.
std::map<std::string, Location> checks_in(const std::string& workflow, const std::string& origin) {
  Findings ignored;
  const YamlNode root = config::parse_yaml(workflow, origin, ignored);
  const YamlNode* jobs = root.child("jobs");
  std::map<std::string, Location> checks;
  if (jobs == nullptr) return checks;
  for (const YamlNode& job : jobs->children) {
    const bool helper =
        job.key.starts_with("cuship-") || job.key.starts_with("timings-") || job.key.starts_with("shard-");
    if (helper && workflow.starts_with(workflow_mark)) continue;
    const YamlNode* name = job.child("name");
    std::string check = name != nullptr ? name->text : job.key;
    if (job.child("strategy") != nullptr && !contains(check, "${{")) check += " (...)";
    checks.emplace(check, job.key_location);
  }
  return checks;
}

Findings vanishing_checks(const std::string& old, const std::string& text, const std::string& origin) {
  const auto kept = checks_in(text, origin);
  Findings findings;
  try {
    for (const auto& [check, place] : checks_in(old, origin)) {
      if (kept.contains(check)) continue;
      findings.push_back(
          {"check-vanishes",
           fmt::format("the check '{}' will no longer report; a branch that requires it cannot merge", check),
           fmt::format("require '{}' in its place, or keep the name with a variant's check-name",
                       all_builds_check),
           place, check});
    }
  } catch (const Error&) {
    findings.push_back({"check-vanishes",
                        "the old workflow is not valid YAML, so its check names cannot be compared",
                        "compare the new job names with the branch's required checks",
                        {origin}});
  }
  return findings;
}

std::optional<Finding> drift_between(const std::string& old, const std::string& text, const fs::path& file) {
  if (old == text) return std::nullopt;
  const Strings found = text_lines(old);
  const Strings wanted = text_lines(text);
  const auto [at, should] = std::mismatch(found.begin(), found.end(), wanted.begin(), wanted.end());
  Finding drift{"workflow-drift", "there is no such workflow", "", {to_text(file)}};
  if (!old.empty()) {
    drift.message = "the workflow differs from what the matrix gives: here it should " +
                    (should == wanted.end() ? "end" : "say '" + std::string(trim(*should)) + "'");
    drift.location.line = static_cast<int>(at - found.begin()) + 1;
  }
  return drift;
}

}  // namespace

fs::path repository_of(const fs::path& matrix_file) {
  const fs::path folder = resolved(matrix_file.parent_path());
  for (fs::path above = folder; above.has_relative_path(); above = above.parent_path()) {
    if (fs::exists(above / ".git")) return above;
  }
  return folder.filename() == "configs" ? folder.parent_path() : folder;
}

fs::path default_workflow_file(const fs::path& matrix_file) {
  return fs::proximate(repository_of(matrix_file) / ".github" / "workflows" / "cuship.yml");
}

WorkflowUpdate prepare_workflow(const config::Matrix& matrix, const fs::path& file,
                                const std::optional<std::string>& action) {
  const fs::path repository = repository_of(matrix.file);
  WorkflowUpdate update{.findings = check_jobs(matrix)};
  append(update.findings, check_notes_files(matrix.github, repository));
  if (has_errors(update.findings)) throw Error(Failure::input, update.findings);
  if (action) check_action(*action);
  if (!is_within(matrix.project.source, repository)) {
    update.findings.push_back(
        {"source-outside-repository", "the source is outside the repository, so the jobs will not have it",
         "move the matrix into the project, or add the project as a submodule", matrix.project.source_place});
  }

  const std::string old = fs::exists(file) ? config::read_text_file(file) : "";
  const std::string ours = old.starts_with(workflow_mark) ? old : "";
  const Strings own_actions = actions_in(ours, "- id: cuship\n");
  const fs::path matrix_file = resolved(matrix.file.parent_path()) / matrix.file.filename();
  const WorkflowSettings settings{
      .matrix_path = to_text(matrix_file.lexically_relative(repository)),
      .triggers = triggers_for(matrix, ours, repository),
      .action = action.value_or(own_actions.empty() ? default_action(repository) : own_actions[0]),
      .kept_actions = actions_in(ours, "- id: cuship-")};
  update.action = settings.action;
  update.replaces_foreign_file = old != ours;
  update.text = workflow_text(matrix, settings);
  append(update.findings, check_triggers(matrix.github, settings.triggers, file));
  for (const config::Variant& variant : matrix.variants) append(update.findings, check_machine(variant));
  if (has_errors(update.findings)) throw Error(Failure::input, update.findings);
  update.drift = drift_between(old, update.text, file);
  if (update.drift) append(update.findings, vanishing_checks(old, update.text, to_text(file)));
  return update;
}

}  // namespace cuship::github
