#include "github/pages_index.hpp"

#include "base/process.hpp"
#include "base/sha256.hpp"
#include "index/index.hpp"

namespace cuship::github {
namespace {

Error index_failure(const std::string& said) {
  return {Failure::system,
          "the release is out, and git could not update its index: " + std::string(trim(said)),
          "check that the job has `contents: write` and may push to that branch, and run it again"};
}

/// A repository of our own with the one branch. gh gives git its token.
class PagesBranch {
 public:
  PagesBranch(std::string url, const std::string& branch)
      : url_(std::move(url)), ref_("refs/heads/" + branch) {
    git({"init", "--quiet"});
    if (git({"ls-remote", "--", url_, ref_}).empty()) {
      write_file(folder() / ".nojekyll", "");  // Pages then serves the files as they are.
      return;
    }
    git({"fetch", "--quiet", "--depth=1", "--", url_, ref_});
    git({"checkout", "--quiet", "FETCH_HEAD"});
  }

  const fs::path& folder() const { return scratch_.path(); }

  /// Returns what git said if it failed, as it does when another release has pushed meanwhile.
  std::optional<std::string> push(const std::string& message) const {
    git({"add", "--all", "--force"});
    if (git({"status", "--porcelain"}).empty()) return std::nullopt;
    git({"-c", "user.name=github-actions[bot]", "-c",
         "user.email=41898282+github-actions[bot]@users.noreply.github.com", "commit", "--quiet",
         "--no-gpg-sign", "--message=" + message});
    const ProcessResult result = try_git({"push", "--quiet", "--", url_, "HEAD:" + ref_});
    return result.ok() ? std::nullopt : std::optional(result.errors);
  }

 private:
  ProcessResult try_git(Strings words) const {
    words.insert(words.begin(),
                 {"git", "-c", "credential.helper=!gh auth git-credential", "-c", "core.autocrlf=false"});
    return run(
        {.argv = words, .folder = folder(), .unset = {"GIT_DIR", "GIT_WORK_TREE"}, .separate_errors = true});
  }

  std::string git(const Strings& words) const {
    const ProcessResult result = try_git(words);
    if (result.ok()) return result.output;
    throw index_failure(result.errors);
  }

  const TempFolder scratch_;
  const std::string url_;
  const std::string ref_;
};

}  // namespace

std::vector<index::Distribution> prepare_for_index(ReleaseFiles& release, const fs::path& scratch) {
  std::vector<index::Distribution> found;
  for (const ReleaseFile& file : release.files) {
    if (auto distribution = index::read_distribution(file.path)) found.push_back(std::move(*distribution));
  }
  for (const index::Distribution& wheel : found) {
    const std::string name = wheel.name() + index::metadata_suffix;
    if (!wheel.is_wheel()) continue;
    write_file(scratch / to_path(name), wheel.metadata);
    // The folder may hold one already, if it was downloaded from the release.
    std::erase_if(release.files, [&](const ReleaseFile& file) { return file.name == name; });
    release.files.push_back({{name, wheel.metadata.size(), sha256(wheel.metadata)}, scratch / to_path(name)});
  }
  return found;
}

Findings publish_index(const config::PagesIndex& place, const std::vector<index::Distribution>& files,
                       const std::string& downloads, const fs::path& checkout) {
  constexpr int most_tries = 5;
  const auto url = capture({"git", "remote", "get-url", "origin"}, checkout);
  if (!url) throw index_failure("the checkout has no remote called origin");
  Findings findings;
  for (int tries = 1;; ++tries) {
    const PagesBranch branch(*url, place.branch);
    // The release's assets have been replaced already, so the index must follow them.
    findings =
        index::add_to_index(files, {branch.folder() / to_path(place.folder), downloads, true, true}).findings;
    const auto refusal = branch.push("List the wheels of " + downloads);
    if (!refusal) break;
    if (tries == most_tries) throw index_failure(*refusal);
  }
  // A push with a workflow's own token need not start a build of Pages.
  const ProcessResult build =
      run({.argv = {"gh", "api", "--method=POST", "--", "repos/{owner}/{repo}/pages/builds"},
           .folder = checkout});
  if (!build.ok()) {
    findings.push_back({"pages-not-built",
                        "the index is on the branch " + place.branch +
                            ", and GitHub would not build Pages: " + std::string(trim(build.output)),
                        "in the repository's settings, have Pages deploy from that branch"});
  }
  return findings;
}

}  // namespace cuship::github
