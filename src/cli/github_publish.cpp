#include "base/json.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/github_step.hpp"
#include "config/events.hpp"
#include "github/pages_index.hpp"
#include "github/publish.hpp"
#include "github/runner.hpp"
#include "github/workflow_file.hpp"
#include "probe/checkout.hpp"

namespace cuship::cli {
namespace {

/// CUSHIP_NEEDS holds the job's `needs` context, as JSON.
Environment results_of_needed_jobs() {
  Environment results;
  const Json needs = parse_json(get_env("CUSHIP_NEEDS").value_or("{}"), "CUSHIP_NEEDS");
  for (const auto& [id, job] : needs.items()) results[id] = job.value("result", "");
  return results;
}

github::ReleaseTarget release_target(const Arguments& arguments, const config::Matrix& matrix) {
  github::ReleaseTarget target{.run_id = get_env("GITHUB_RUN_ID").value_or("")};
  target.commit = probe::describe_source(matrix.project).commit;
  if (const auto commit = get_env("GITHUB_SHA")) target.commit = *commit;
  if (const auto repository = get_env("GITHUB_REPOSITORY"))
    target.repository_url = get_env("GITHUB_SERVER_URL").value_or("https://github.com") + "/" + *repository;
  if (arguments.flag("--rolling")) {
    if (matrix.github.rolling && !arguments.flag("--tag") && !target.commit.empty()) return target;
    throw Error(Failure::input,
                "--rolling needs a commit and `github: rolling:` in the matrix, which gives the tag",
                "add 'github: {rolling: {branch: dev}}', run it in a checkout, and leave out --tag",
                {to_text(matrix.file)});
  }
  target.tag = arguments.value("--tag").value_or(github::tag_of_run().value_or(""));
  if (target.tag.empty())
    throw Error(Failure::input, "this run is not for a tag", "name one with --tag, or give --rolling");
  return target;
}

int run_github_publish(const Arguments& arguments) {
  const config::Matrix matrix = config::load_matrix(to_path(matrix_path(arguments)));
  const github::ReleaseTarget target = release_target(arguments, matrix);
  const config::Publishing how =
      target.tag.empty() ? matrix.github.rolling.value_or(config::Publishing{}) : matrix.github.release;
  github::ReleaseFiles files = github::gather_release_files(
      matrix, to_path(arguments.value("DIR").value_or("dist")), results_of_needed_jobs(),
      target.tag.empty() ? github::event_of_run("push") : config::tag_event);
  const TempFolder scratch;
  const auto indexed =
      how.index ? github::prepare_for_index(files, scratch.path()) : std::vector<index::Distribution>{};
  if (!indexed.empty() && target.repository_url.empty() && !arguments.flag("--dry-run")) {
    throw Error(Failure::input, "the index must link to the release, and its repository is not known",
                "set GITHUB_REPOSITORY to OWNER/NAME", how.places.at("index"));
  }
  github::ReleasePage page = github::release_page(matrix, how, files, target);
  if (const auto file = arguments.value("--checksums")) write_named_file(to_path(*file), files.checksums());

  const bool dry_run = arguments.flag("--dry-run");
  const std::string done =
      dry_run ? "Would publish" : github::publish_release(how, page, files, target.commit);
  if (how.index && !indexed.empty() && !dry_run) {
    append(page.findings, github::publish_index(*how.index, indexed, github::downloads_url(target, page.tag),
                                                github::repository_of(matrix.file)));
  }
  annotate(page.findings);
  if (!dry_run && github::in_actions()) github::write_summary(page.notes);
  say(page.findings);
  say(done + (page.prerelease ? " the prerelease " : " the release ") + page.tag + ", with " +
      count_of(files.files.size(), "file") + " and SHA256SUMS");
  if (arguments.flag("--json")) {
    print(dump({{"schema", 1},
                {"tag", page.tag},
                {"title", page.title.empty() ? page.tag : page.title},
                {"prerelease", page.prerelease},
                {"notes", page.notes},
                {"files", json_list(files.files, [](const github::ReleaseFile& file) { return file.name; })},
                {"missing", files.missing},
                {"findings", findings_json(page.findings)}}));
  } else if (dry_run) {
    say("\n" + (page.title.empty() ? "" : "# " + page.title + "\n\n") + page.notes);
  }
  return 0;
}

}  // namespace

Subcommand github_publish_command() {
  return {"publish",
          "Check the built files, and publish them as a GitHub release through gh",
          {{"DIR", "DIR", "Holds the files, at any depth (default: dist)"},
           matrix_option(),
           {"--tag", "TAG", "The release's tag (default: the one that this run is for)"},
           {"--rolling", "", "Replace the matrix's rolling prerelease"},
           {"--dry-run", "", "Publish nothing, and show the notes"},
           {"--checksums", "FILE", "Also write SHA256SUMS here"},
           json_option()},
          {"cuship github publish --tag v1.2.0 --dry-run", "cuship github publish artifacts --rolling"},
          run_github_publish};
}

}  // namespace cuship::cli
