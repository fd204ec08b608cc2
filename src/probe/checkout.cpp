#include "probe/checkout.hpp"

#include "config/names.hpp"
#include "config/version_file.hpp"
#include "probe/git.hpp"

namespace cuship::probe {
namespace {

Strings describe_command(const config::Project& project, const char* option) {
  Strings words = {"describe", "--tags", option};
  if (!project.rolling_tags.empty()) words.push_back("--exclude=" + project.rolling_tags);
  return words;
}

/// A shallow clone gives a wrong count of commits and, unless the commit itself is tagged, no last tag.
Findings check_history(const config::Project& project, bool version_is_from_git) {
  if (trim(ask_git(project.source, {"rev-parse", "--is-shallow-repository"}).value_or("")) != "true")
    return {};
  const auto warning = [](const std::string& what, const Location& place) -> Findings {
    return {{"shallow-clone", "the clone is shallow, and " + what,
             "run `git fetch --unshallow --tags`; in a workflow, check out with `fetch-depth: 0`", place}};
  };
  if (const auto place = find_in_build_files(project.source, "rev-list.*--count"))
    return warning("the project counts its commits", *place);
  if (ask_git(project.source, describe_command(project, "--exact-match"))) return {};
  if (const auto place =
          find_in_build_files(project.source, "git.*describe|setuptools[-_]scm|hatch-vcs|vcs_tag"))
    return warning("the project takes its version from the last tag", *place);
  return version_is_from_git
             ? warning("the release takes its version from the last tag", project.source_place)
             : Findings{};
}

/// For a source in which git has shown no commit: whether that is git's fault.
Findings check_git(const fs::path& source) {
  std::error_code unreadable;
  fs::path top = source;
  while (top.has_relative_path() && !fs::exists(top / ".git", unreadable)) top = top.parent_path();
  if (!fs::exists(top / ".git", unreadable) || !fs::is_directory(source)) return {};
  const auto warning = [&](const std::string& why, const std::string& fix) -> Findings {
    return {{"git-failed",
             "this is a git checkout, and its commit and tags are not known, since " + why,
             fix,
             {to_text(top)}}};
  };
  if (!find_program("git")) return warning("git is not installed", "install git");
  ProcessResult answer = run_git(source, {"rev-parse", "--git-dir"});
  if (answer.ok()) {
    answer = run_git(source, {"rev-parse", "--quiet", "--verify", "HEAD"});
    if (answer.exit_code == 1 && answer.errors.empty()) return {};  // Nothing has been committed yet.
  }
  if (answer.ok()) answer = run_git(source, {"ls-tree", "HEAD"});
  if (answer.ok()) return {};
  return warning("git exits with status " + std::to_string(answer.exit_code) + ": " +
                     std::string(trim(answer.errors + answer.output)),
                 "see what `git status` says there");
}

}  // namespace

std::optional<fs::path> repository_around(const fs::path& folder) {
  const auto top = ask_git(folder, {"rev-parse", "--show-toplevel"});
  return top ? std::optional(resolved(to_path(trim(*top)))) : std::nullopt;
}

plan::Source describe_source(const config::Project& project) {
  plan::Source source{project.version};
  // A folder that merely lies inside someone's repository is not in git.
  const bool tracked = !ask_git(project.source, {"ls-tree", "--name-only", "HEAD"}).value_or("").empty();
  if (tracked) {
    const Strings head =
        split(must_git(project.source, {"log", "-1", "--no-show-signature", "--format=%H %ct"}), " \n");
    source.commit = head.at(0);
    source.commit_time = parse_integer(head.at(1)).value_or(0);
    source.repository = repository_around(project.source);
    source.findings = check_history(project, project.version.empty() && project.version_file.empty());
  } else {
    source.findings = check_git(project.source);
  }
  const bool has_no_commit = !tracked && !ask_git(project.source, {"rev-parse", "--verify", "HEAD"});
  source.work_tree = has_no_commit ? repository_around(project.source) : source.repository;
  if (source.version.empty() && !project.version_file.empty())
    source.version = config::read_version_file(project);
  if (!source.version.empty()) return source;
  if (tracked) {
    const std::string described = must_git(project.source, describe_command(project, "--always"));
    source.version = config::to_name_part(config::without_leading_v(std::string(trim(described))));
    return source;
  }
  source.version = "0.0.0";
  source.findings.push_back({Rule("no-version", Severity::warning),
                             "neither the matrix nor git gives a version, so the release is 0.0.0",
                             "give the project a `version` or a `version-file`, or build with --version",
                             project.source_place});
  return source;
}

std::optional<Location> find_in_build_files(const fs::path& source, const std::string& pattern) {
  const Strings found = split_exactly(
      ask_git(source, {"grep", "-z", "-n", "-I", "-i", "-E", "--no-color", "-e", "^[^#]*(" + pattern + ")",
                       "--", "*CMakeLists.txt", "*.cmake", "*Makefile", "*.mk", "*meson.build",
                       "*configure.ac", "*pyproject.toml", "*setup.py"})
          .value_or(""),
      '\0');
  if (found.size() < 3) return std::nullopt;
  return Location{to_text(source / to_path(found[0])), static_cast<int>(parse_integer(found[1]).value_or(0))};
}

Strings absent_submodules(const fs::path& folder) {
  const fs::path top = repository_around(folder).value_or(folder);
  Strings absent;
  const Strings listing = {"config",      "-z",           "--file",
                           ".gitmodules", "--get-regexp", R"(^submodule\..*\.path$)"};
  for (const std::string& entry : nul_separated(ask_git(top, listing).value_or(""))) {
    const std::string name = entry.substr(entry.find('\n') + 1);
    const fs::path submodule = top / to_path(name);
    std::error_code unreadable;
    if (!fs::exists(submodule, unreadable) || fs::is_empty(submodule, unreadable)) {
      absent.push_back(name);
    } else if (submodule != top && repository_around(submodule) == submodule) {
      for (const std::string& inner : absent_submodules(submodule))
        absent.push_back(join({name, inner}, "/"));
    }
  }
  return absent;
}

bool is_sparse_checkout(const fs::path& folder) {
  return trim(ask_git(folder, {"config", "--bool", "core.sparseCheckout"}).value_or("")) == "true";
}

Changes changes_since(const std::string& commit, const fs::path& repository) {
  Changes changes;
  for (const std::string& line : nul_separated(
           must_git(repository, {"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"})))
    (line.starts_with("??") ? changes.untracked : changes.tracked).push_back(line.substr(3));
  // HEAD may have moved.
  for (std::string& name :
       nul_separated(must_git(repository, {"diff-tree", "-r", "-z", "--name-only", commit, "HEAD"})))
    changes.tracked.push_back(std::move(name));
  return changes;
}

std::optional<std::string> object_named(const fs::path& repository, const std::string& revision) {
  const auto answer = ask_git(repository, {"rev-parse", "--quiet", "--verify", revision});
  return answer ? std::optional(std::string(trim(*answer))) : std::nullopt;
}

bool has_commit(const fs::path& repository, const std::string& commit) {
  return ask_git(repository, {"cat-file", "-e", commit + "^{commit}"}).has_value();
}

void clone_at(const fs::path& repository, const std::string& commit, const fs::path& destination,
              bool with_files) {
  // git hands its -c options to no upload-pack.
  must_git(repository,
           {"clone", "--quiet", "--shared", "--no-checkout",
            "--upload-pack=git -c 'safe.directory=*' upload-pack", "--", ".", to_text(destination)});
  must_git(destination, with_files ? Strings{"checkout", "--quiet", "--detach", commit}
                                   : Strings{"reset", "--quiet", commit});
  for (const std::string& line : nul_separated(must_git(destination, {"ls-files", "-z", "--stage"}))) {
    if (!line.starts_with("160000 ")) continue;
    const std::string name = line.substr(line.find('\t') + 1);
    const fs::path submodule = repository / to_path(name);
    if (!fs::exists(submodule / ".git")) continue;  // Not checked out, so presumably not needed.
    const std::string wanted =
        with_files ? split(line, " ").at(1) : std::string(trim(must_git(submodule, {"rev-parse", "HEAD"})));
    if (!has_commit(submodule, wanted)) {
      throw Error(Failure::input, "the submodule " + name + " lacks commit " + wanted,
                  "run `git fetch` in it", {to_text(submodule)});
    }
    clone_at(submodule, wanted, destination / to_path(name), with_files);
  }
}

}  // namespace cuship::probe
