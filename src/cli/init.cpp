#include "base/error.hpp"
#include "base/json.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "github/action.hpp"
#include "github/workflow_file.hpp"
#include "host/machine.hpp"
#include "host/toolkit.hpp"
#include "init/starter.hpp"
#include "trial/starter_check.hpp"
#include "trial/torch_choice.hpp"

namespace cuship::cli {
namespace {

struct InitResult {
  Strings written;
  Strings kept;
  Findings findings;

  /// Whether `file` exists already, and so is left as it is. A dangling link counts.
  bool keeps(const fs::path& file) {
    if (!fs::exists(fs::symlink_status(file))) return false;
    kept.push_back(to_text(file));
    return true;
  }

  void write(const fs::path& file, const std::string& text) {
    write_file(file, text);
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

std::string new_matrix_text(const Arguments& arguments, const fs::path& project, const fs::path& file,
                            Findings& findings) {
  init::ProjectTraits traits =
      init::read_project_traits(project, lower(arguments.value("--build-system").value_or("")));
  init::StarterOptions options{.source = to_text(project.lexically_relative(resolved(file).parent_path())),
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
  append(findings, traits.findings);
  if (!arguments.flag("--no-configure"))
    append(findings, trial::check_starter(traits, options, file, [](std::string_view line) { say(line); }));
  append(findings, trial::check_dropped_archs(traits, options, file));
  if (!traits.built.empty()) {
    findings.push_back({"nothing-installed",
                        "the project installs no target, so its release is taken to be what it builds",
                        "check `stage` in the matrix, and narrow it if the build also makes tests",
                        {to_text(file)}});
  }
  if (!traits.other_systems.empty() && !arguments.flag("--build-system")) {
    findings.push_back({"other-build-system",
                        "the matrix uses " + traits.system + "; the project also has files for " +
                            join(traits.other_systems, " and "),
                        "to use those, delete the matrix and run `cuship init --build-system " +
                            traits.other_systems[0] + "`",
                        {to_text(file)}});
  }
  return init::starter_matrix(traits, options);
}

int run_init(const Arguments& arguments) {
  const fs::path folder = to_path(arguments.value("DIR").value_or("."));
  const fs::path file = arguments.flag("--matrix") ? to_path(matrix_path(arguments))
                                                   : (folder / matrix_path(arguments)).lexically_normal();
  InitResult result;
  const bool has_matrix = result.keeps(file);
  const std::string text =
      has_matrix ? "" : new_matrix_text(arguments, resolved(folder), file, result.findings);
  const config::Matrix matrix = has_matrix ? config::load_matrix(file) : config::parse_matrix(file, text);

  // Everything is worked out before the first file is written.
  const fs::path workflow_file = github::default_workflow_file(file);
  std::optional<github::WorkflowUpdate> workflow;
  if (!arguments.flag("--no-workflow") && !result.keeps(workflow_file)) {
    workflow = first_workflow(matrix, workflow_file, arguments, result.findings);
  }
  if (!has_matrix) {
    result.write(file, text);
    const fs::path schema = file.parent_path() / "matrix.schema.json";
    if (!result.keeps(schema)) result.write(schema, init::matrix_schema());
  }
  if (workflow) {
    result.write(workflow_file, workflow->text);
    append(result.findings, workflow->findings);
    append(result.findings, github::provide_action(workflow->action, github::repository_of(file)));
  }

  for (const std::string& path : result.written) say("Wrote " + path);
  for (const std::string& path : result.kept) say("Kept " + path + ", which was already there");
  say(result.findings);
  const bool is_unsettled = std::ranges::any_of(result.findings, [](const Finding& finding) {
    return finding.rule == "unsettled" && finding.severity == Severity::warning;
  });
  const bool has_torch = !matrix.variants.at(0).torches.empty();
  say(is_unsettled
          ? "Next: fix that, and `cuship audit` will configure the project again."
          : std::string("Next: `cuship audit` shows which GPUs the matrix covers, and `cuship build") +
                (has_torch ? " --install-toolkit` gets torch and" : "`") + " makes the release.");
  if (arguments.flag("--json")) {
    print(dump({{"schema", 1},
                {"project", matrix.project.name},
                {"written", result.written},
                {"kept", result.kept},
                {"findings", findings_json(result.findings)}}));
  }
  return 0;
}

}  // namespace

Subcommand init_command() {
  return {"init",
          "Write a matrix and a GitHub workflow for an existing project; overwrites nothing",
          {{"DIR", "DIR", "The project (default: the current folder)"},
           matrix_option(),
           {"--cuda", "VERSION", "The toolkit to pin, or host for any (default: the one that is found here)"},
           {"--profile", "NAME", "The GPUs to promise (default: broad, or broad-specific)"},
           {"--build-system", "NAME",
            "cmake, pip, meson, autotools or make (default: the first that the project has)"},
           {"--action", "REF", "cuship's action, as OWNER/REPOSITORY@TAG or ./PATH"},
           {"--no-configure", "", "Only read the build files; do not run the project's configure step"},
           {"--no-workflow", "", "Write only the matrix"},
           json_option()},
          {"cuship init", "cuship init ../engine --cuda 12.8 --profile consumer",
           "cuship init --build-system make"},
          run_init};
}

}  // namespace cuship::cli
