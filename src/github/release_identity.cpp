#include "github/release_identity.hpp"

#include <fmt/format.h>

#include "audit/acceptance.hpp"
#include "config/names.hpp"
#include "config/variables.hpp"
#include "github/jobs.hpp"
#include "github/workflow_file.hpp"
#include "package/pypi.hpp"
#include "package/wheel_file.hpp"
#include "probe/checkout.hpp"

namespace cuship::github {
namespace {

/// The commit of the project's source that the release stands for. Nothing if that source is a checkout of
/// its own, which the release's repository does not record.
std::optional<std::string> commit_to_release(const config::Matrix& matrix, const ReleaseTarget& target) {
  const fs::path top = repository_of(matrix.file);
  const auto tagged =
      target.tag.empty() ? std::nullopt : probe::object_named(top, "refs/tags/" + target.tag + "^{commit}");
  std::string commit = tagged.value_or(target.commit);
  const fs::path source = probe::repository_around(matrix.project.source).value_or(matrix.project.source);
  if (!commit.empty() && (source == top || !probe::repository_around(top))) return commit;
  return probe::object_named(top,
                             (tagged ? *tagged : "HEAD") + ":" + to_text(source.lexically_relative(top)));
}

Findings check_source(const manifest::Manifest& manifest, const std::optional<std::string>& wanted) {
  const manifest::Source& source = manifest.source;
  const std::string& name = manifest.variant.name;
  if (!source.commit) {
    return audit::apply_acceptances({{"source-differs", name + " was not built from a git commit",
                                      "build it in a checkout that git can read, or accept this finding"}},
                                    manifest.variant.accept);
  }
  Findings findings;
  if (wanted && *source.commit != *wanted) {
    findings.push_back({"source-differs",
                        fmt::format("{} was built from commit {}, and the release is of {}", name,
                                    source.commit->substr(0, 7), wanted->substr(0, 7)),
                        "check that commit out, and build again"});
  }
  Strings changed = source.changed;
  std::erase_if(changed, [&](const std::string& file) {
    return std::ranges::any_of(std::array{Rule("source-differs"), Rule("stale-file")}, [&](Rule rule) {
      return audit::find_acceptance({rule, "", "", {file}}, manifest.variant.accept) != nullptr;
    });
  });
  // The manifest may have left out further files.
  const bool all_are_named = source.changed.size() < manifest::most_changed_files;
  if (!source.dirty.value_or(false) || (changed.empty() && all_are_named && !source.changed.empty()))
    return findings;
  append(findings,
         audit::apply_acceptances(
             {{"source-differs",
               name + " was built from a dirty tree, with uncommitted changes to " +
                   first_few(changed.empty() ? source.changed : changed, 3),
               "commit them and build again or, if the build is meant to change them, accept this finding"}},
             manifest.variant.accept));
  return findings;
}

Findings check_versions(const config::Matrix& matrix, const manifest::Manifest& manifest,
                        const ReleaseFiles& files, const std::string& tag) {
  if (manifest.version == "0.0.0") {
    return {{"no-version", manifest.variant.name + " has no version, and is called 0.0.0",
             "give the project a `version` or a `version-file`, or build it from a tagged commit"}};
  }
  Findings findings = matrix.github.release.tag.empty()
                          ? check_tag_ends_in(tag, manifest.version, Severity::error)
                          : Findings{};
  const Strings for_pypi = pypi_files(matrix, manifest.variant);
  for (const ReleaseFile& file : files.files) {
    if (!has(manifest.archives, file.name, &manifest::Asset::name)) continue;
    if (std::ranges::any_of(for_pypi, [&](const std::string& glob) { return glob_match(glob, file.name); }))
      append(findings, package::check_for_pypi(file.path, true));
    const bool is_sdist = manifest.variant.is_sdist(file.name);
    if (!is_sdist && !file.name.ends_with(".whl")) continue;
    const std::string version = split(replace_all(file.name, ".tar.gz", ""), "-").at(1);
    if (!is_same_python_version(version, manifest.version)) {
      findings.push_back(
          {"tag-version",
           fmt::format("the {} has version {}, and the release {} has {}", is_sdist ? "sdist" : "wheel",
                       version, tag, manifest.version),
           "correct the version in the project's own files and tag that commit or, if the wheel has versions "
           "of its own, accept this finding",
           {file.name},
           file.name});
    }
  }
  return audit::apply_acceptances(findings, manifest.variant.accept);
}

/// The parts of a version in the spelling of PEP 440, with no leading zeros: 1, 2 and rc3 for v1.2.0-RC.03.
Strings python_version_parts(const std::string& version) {
  static const Environment spellings = {{"alpha", "a"},    {"beta", "b"}, {"c", "rc"},     {"pre", "rc"},
                                        {"preview", "rc"}, {"r", "post"}, {"rev", "post"}, {"", "post"}};
  std::string rest = from_version_on(version);
  const auto take = [&](std::string_view characters) {
    const std::string taken = rest.substr(0, rest.find_first_not_of(characters));
    rest.erase(0, taken.size());
    return taken;
  };
  const auto number = [](const std::string& digits) {
    return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
  };
  Strings parts;
  std::ranges::transform(split(take("0123456789."), "."), std::back_inserter(parts), number);
  while (!parts.empty() && parts.back().empty()) parts.pop_back();
  std::erase_if(rest, [](char c) { return !is_letter_or_digit(c); });
  while (!rest.empty()) {
    const std::string word = take("abcdefghijklmnopqrstuvwxyz");
    parts.push_back((spellings.contains(word) ? spellings.at(word) : word) + number(take("0123456789")));
  }
  return parts;
}

}  // namespace

Findings check_identity(const config::Matrix& matrix, const ReleaseFiles& files,
                        const ReleaseTarget& target) {
  std::optional<std::string> commit = commit_to_release(matrix, target);
  Findings findings;
  for (const manifest::Manifest& manifest : files.manifests) {
    if (!commit) commit = manifest.source.commit;  // The variants must at least agree.
    append(findings, check_source(manifest, commit));
    for (const Finding& finding :
         target.tag.empty() ? Findings{} : check_versions(matrix, manifest, files, target.tag)) {
      if (!has(findings, finding)) findings.push_back(finding);
    }
  }
  return findings;
}

Findings check_required_tag(const config::Matrix& matrix, const std::string& tag,
                            const std::string& version) {
  const config::Publishing& how = matrix.github.release;
  const std::string wanted =
      config::expand(how.tag, {{"CUSHIP_PROJECT", matrix.project.name}, {"CUSHIP_VERSION", version}});
  if (wanted.empty() || wanted == tag) return {};
  return {{"tag-version",
           fmt::format("the tag is {}, and version {} must be tagged {}", tag, version, wanted),
           "correct the version and tag that commit, or push the right tag", how.places.at("tag")}};
}

Findings check_tag_ends_in(const std::string& tag, const std::string& version, Severity severity) {
  // A version from git has its tag in the spelling of a file name. v11.0 and v2.1.0 end in 1.0 too.
  for (const std::string& spelt : {"/" + tag, "/" + config::to_name_part(tag)}) {
    const std::string lead = spelt.substr(0, spelt.size() - version.size());
    if (spelt.ends_with(version) && !is_digit(lead.at(lead.find_last_not_of('.')))) return {};
  }
  return {{Rule("tag-version", severity),
           fmt::format("the tag is {}, and the archives say version {}", tag, version),
           "change project.version in the matrix, or remove it to take the version from git; `release: tag:` "
           "allows a tag of another form"}};
}

std::string from_version_on(const std::string& tag) {
  const std::string name = lower(tag.substr(0, tag.find('+')));
  std::size_t at = 0;
  while (at + 2 < name.size() && !(is_digit(name[at]) && name[at + 1] == '.' && is_digit(name[at + 2]))) ++at;
  if (at + 2 >= name.size()) at = std::min(name.find_first_of("0123456789"), name.size());
  while (at > 0 && is_digit(name[at - 1])) --at;
  return name.substr(at);
}

bool is_same_python_version(const std::string& one, const std::string& other) {
  return python_version_parts(one) == python_version_parts(other);
}

}  // namespace cuship::github
