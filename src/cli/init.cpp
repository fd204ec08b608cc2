#include "base/error.hpp"
#include "base/json.hpp"
#include "base/line_changes.hpp"
#include "base/redaction.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "github/action.hpp"
#include "github/workflow_file.hpp"
#include "host/machine.hpp"
#include "host/toolkit.hpp"
#include "init/starter.hpp"
#include "trial/settle.hpp"
#include "trial/torch_choice.hpp"

namespace cuship::cli {
namespace {

struct InitResult {
  Strings written;
  Strings kept;
  Strings changes;  ///< The lines that an existing matrix loses and gains.
  Findings findings;

  /// Whether `file` exists already, and so is left as it is. A dangling link counts.
  bool keeps(const fs::path& file) {
    if (!fs::exists(fs::symlink_status(file))) return false;
    kept.push_back(to_text(file));
    return true;
  }

  void write(const fs::path& file, const std::string& text) {
    write_named_file(file, text);
    written.push_back(to_text(file));
  }
};

std::optional<Version> toolkit_here() {
  const host::ToolkitSearch search = host::find_toolkits();
  return search.toolkits.empty() ? std::nullopt : std::optional(search.toolkits.front().version.release());
}

/// The matrix serves on this machine even if no hosted runner could build it.
std::optional<github::WorkflowUpdate> first_workflow(const config::Matrix& matrix, const fs::path& file,
                                                     const Arguments& arguments, Findings& findings) {
  try {
    return github::prepare_workflow(matrix, file, arguments.value("--action"));
  } catch (const Error& error) {
    for (Finding finding : errors_in(error.findings())) {
      if (finding.rule != "job-cannot-run") throw;
      finding.set_severity(Severity::warning);
      finding.fix += "; then run `cuship init` again, for the workflow";
      findings.push_back(finding);
    }
    return std::nullopt;
  }
}

trial::TrialLog trial_log(const Arguments& arguments) {
  if (arguments.flag("--no-configure")) return {};
  return [](std::string_view line) { say(line); };
}

struct FirstMatrix {
  std::string text;
  trial::Settled settled;
};

FirstMatrix first_matrix(const Arguments& arguments, init::ProjectTraits traits, const fs::path& file) {
  init::StarterOptions options{
      .source = to_text(traits.folder.lexically_relative(resolved(file).parent_path())),
      .schema = "matrix.schema.json",
      .cuda = arguments.value("--cuda").value_or("host"),
      .found_cuda = arguments.flag("--cuda") ? std::nullopt : toolkit_here(),
      .profile = arguments.value("--profile"),
      .os = host::this_os(),
      .cpu = host::this_cpu()};
  // The options are checked here, or the error would point into a file that was never written.
  if (options.cuda != "host" && Version::parse(options.cuda).value_or(Version{}).parts.size() < 2) {
    throw bad_value("--cuda", options.cuda, "a version such as 13.0");
  }
  if (options.profile) config::find_profile(*options.profile, file);
  trial::choose_torch(traits, options);
  init::Draft draft(file, init::starter_matrix(traits, options));
  trial::Settled settled = trial::settle_starter(draft, traits, trial_log(arguments));
  Findings& findings = settled.findings;
  append(findings, traits.findings);
  if (!traits.other_systems.empty() && !arguments.flag("--build-system")) {
    findings.push_back({"other-build-system",
                        "the matrix uses " + traits.system + "; the project also has files for " +
                            join(traits.other_systems, " and "),
                        "to use those, delete the matrix and run `cuship init --build-system " +
                            traits.other_systems[0] + "`",
                        {to_text(file)}});
  }
  return {draft.text().value(), settled};
}

/// If the likeliest way to build the project compiles no CUDA, the next few are tried.
std::string new_matrix_text(const Arguments& arguments, const fs::path& top, const fs::path& file,
                            Findings& findings) {
  constexpr std::size_t most_ways = 3;
  const std::vector<init::ProjectPlace> places =
      init::find_projects(top, lower(arguments.value("--build-system").value_or("")));
  FirstMatrix best = first_matrix(arguments, init::read_project_traits(top, places.front(), places), file);
  for (std::size_t i = 1; i < std::min(places.size(), most_ways) && best.settled.found_no_cuda; ++i) {
    say("Trying " + places[i].system + " in " + to_text(places[i].folder.lexically_relative(top)) +
        " instead");
    FirstMatrix other = first_matrix(arguments, init::read_project_traits(top, places[i], places), file);
    if (!other.settled.found_no_cuda) best = std::move(other);
  }
  append(findings, best.settled.findings);
  return best.text;
}

/// The text of an existing matrix with what it lacks, in its own line ends. Nothing if it is to stay as it
/// is.
std::optional<std::string> revised_matrix_text(const Arguments& arguments, const fs::path& file,
                                               InitResult& result) {
  for (const char* option : {"--cuda", "--profile", "--build-system"}) {
    if (arguments.flag(option))
      say(std::string(option) + " is only for a new matrix; edit this one, or delete it first");
  }
  if (arguments.flag("--no-configure")) return std::nullopt;
  const std::string before = replace_all(config::read_text_file(file), "\r", "\n");
  init::Draft draft(file, before);
  const trial::Settled settled = trial::settle_matrix(draft, trial_log(arguments));
  append(result.findings, settled.findings);
  const std::optional<std::string> after = draft.text();
  if (!after) {
    result.findings.push_back(
        {"unsettled",
         "the matrix lacks these settings, and its layout does not let cuship add them:\n  " +
             join(settled.added, "\n  "),
         "add them by hand",
         {to_text(file)}});
    return std::nullopt;
  }
  for (const std::string& line : line_changes(before, *after)) result.changes.push_back(redacted(line));
  if (result.changes.empty() || !arguments.flag("--write")) return std::nullopt;
  return contains(read_file(file), "\r\n") ? replace_all(*after, "\n", "\r\n") : *after;
}

/// Whether `file` is just what `matrix` gives, so that writing it again loses nothing.
bool is_current_workflow(const config::Matrix& matrix, const fs::path& file) try {
  return !github::prepare_workflow(matrix, file).drift;
} catch (const Error&) {
  return false;
}

std::string next_step(const config::Matrix& matrix, const InitResult& result, bool has_unwritten_changes) {
  if (has_unwritten_changes) return "Next: `cuship init --write` makes these changes.";
  const bool is_unsettled = std::ranges::any_of(result.findings, [](const Finding& finding) {
    return finding.rule == "unsettled" && finding.severity == Severity::warning;
  });
  if (is_unsettled) return "Next: fix that, and run `cuship init` again. It goes on from there.";
  const bool lacks_tools =
      !matrix.variants.at(0).torches.empty() || has(result.findings, "toolkit-incomplete", &Finding::rule);
  return lacks_tools ? "Next: `cuship build --install-toolkit` gets what is missing, and makes the release."
                     : "Next: `cuship build` makes the release.";
}

int run_init(const Arguments& arguments) {
  const fs::path folder = to_path(arguments.value("DIR").value_or("."));
  const fs::path file = arguments.flag("--matrix") ? to_path(matrix_path(arguments))
                                                   : (folder / matrix_path(arguments)).lexically_normal();
  InitResult result;
  std::optional<config::Matrix> old_matrix;
  if (fs::exists(fs::symlink_status(file))) old_matrix = config::load_matrix(file);
  const std::optional<std::string> text =
      old_matrix ? revised_matrix_text(arguments, file, result)
                 : new_matrix_text(arguments, resolved(folder), file, result.findings);
  const config::Matrix matrix = text ? config::parse_matrix(file, *text) : old_matrix.value();
  if (!text) result.kept.push_back(to_text(file));

  // Everything is worked out before the first file is written.
  const fs::path workflow_file = github::default_workflow_file(file);
  std::optional<github::WorkflowUpdate> workflow;
  if (!arguments.flag("--no-workflow") &&
      ((text && old_matrix && is_current_workflow(*old_matrix, workflow_file)) ||
       !result.keeps(workflow_file))) {
    workflow = first_workflow(matrix, workflow_file, arguments, result.findings);
  }
  if (text) result.write(file, *text);
  const fs::path schema = file.parent_path() / "matrix.schema.json";
  if (!old_matrix && !result.keeps(schema)) result.write(schema, init::matrix_schema());
  if (workflow && workflow->drift) {
    result.write(workflow_file, workflow->text);
    append(result.findings, workflow->findings);
    append(result.findings, github::provide_action(workflow->action, github::repository_of(file)));
  }

  if (!result.changes.empty())
    say(to_text(file) + (text ? " gets" : " needs") + " these changes:\n" + join(result.changes, "\n"));
  for (const std::string& path : result.written) say("Wrote " + path);
  for (const std::string& path : result.kept) say("Kept " + path + " as it was");
  say(result.findings);
  say(next_step(matrix, result, !text && !result.changes.empty()));
  if (arguments.flag("--json")) {
    print(dump({{"schema", 1},
                {"project", matrix.project.name},
                {"written", result.written},
                {"kept", result.kept},
                {"changes", result.changes},
                {"findings", findings_json(result.findings)}}));
  }
  return 0;
}

}  // namespace

Subcommand init_command() {
  return {"init",
          "Write a matrix and a GitHub workflow for a project, or find what its matrix lacks",
          {{"DIR", "DIR", "The project (default: the current folder)"},
           matrix_option(),
           {"--cuda", "VERSION", "The toolkit to pin, or host for any (default: the one that is found here)"},
           {"--profile", "NAME", "The GPUs to promise (default: broad, or broad-specific)"},
           {"--build-system", "NAME",
            "cmake, pip, meson, autotools, make, cargo or go (default: the one that builds CUDA)"},
           {"--action", "REF", "cuship's action, as OWNER/REPOSITORY@TAG or ./PATH"},
           {"--no-configure", "", "Only read the build files; do not run the project's configure step"},
           {"--write", "", "Make the changes that an existing matrix needs, and do not only show them"},
           {"--no-workflow", "", "Write only the matrix"},
           json_option()},
          {"cuship init", "cuship init ../engine --cuda 12.8 --profile consumer",
           "cuship init --build-system make", "cuship init --write"},
          run_init};
}

}  // namespace cuship::cli
