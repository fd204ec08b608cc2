#include "github/release_page.hpp"

#include <fmt/format.h>

#include <chrono>

#include "base/markdown.hpp"
#include "config/variables.hpp"
#include "cuda/gpus.hpp"
#include "cuda/toolkits.hpp"
#include "github/release_identity.hpp"
#include "github/workflow_file.hpp"
#include "index/link_page.hpp"
#include "probe/checkout.hpp"

namespace cuship::github {
namespace {

std::string today() {
  const std::chrono::year_month_day day(
      std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()));
  return fmt::format("{}-{:02}-{:02}", static_cast<int>(day.year()), static_cast<unsigned>(day.month()),
                     static_cast<unsigned>(day.day()));
}

std::string download_link(const std::string& name, const std::string& downloads) {
  if (downloads.empty()) return markdown_text(name);
  return "[" + markdown_text(name) + "](" + downloads + index::url_part(name) + ")";
}

/// The GPUs that the release serves, by the driver that they need. Only promised ones were fully checked, so
/// others are named only by a variant that promises none.
std::map<int, Strings> gpus_by_driver(const audit::Report& report) {
  const bool promises = std::ranges::any_of(report.gpus, &audit::Verdict::promised);
  std::map<int, Strings> groups;
  for (const audit::Verdict& verdict : report.gpus) {
    if (!verdict.runs() || (promises ? !verdict.promised : verdict.degraded || audit::is_minor_row(verdict)))
      continue;
    groups[verdict.need.driver].push_back(
        markdown_text(cuda::describe_gpu(verdict.gpu)) +
        (verdict.status == audit::Status::jit ? ", compiled at first use" : "") +
        (verdict.degraded ? ", with an older GPU's code" : ""));
  }
  return groups;
}

/// The rows of the whole release or, given its name, of a part. Every part needs the companion archive too.
std::string rows_of(const manifest::Manifest& manifest, const std::string& part,
                    const audit::Report& coverage, const std::string& downloads) {
  Strings links;
  for (const manifest::Archive& archive : manifest.archives) {
    if (archive.part == part && !manifest.variant.is_sdist(archive.name))
      links.push_back(download_link(archive.name, downloads));
  }
  for (const manifest::Archive& archive : manifest.archives) {
    if (archive.companion && !part.empty()) links.push_back(download_link(archive.name, downloads));
  }
  if (links.empty()) return {};
  const config::Variant& variant = manifest.variant;
  std::string start =
      fmt::format("| {} | {} {}{}{} | ", join(links, "<br>"), variant.os == Os::windows ? "Windows" : "Linux",
                  to_string(variant.cpu), variant.cuda ? ", CUDA " + to_string(*variant.cuda) : "",
                  coverage.glibc ? ", glibc " + to_string(coverage.glibc->version) + " or later" : "");
  if (!variant.uses_cuda) return start + "no CUDA | |\n";
  const auto groups = gpus_by_driver(coverage);
  if (groups.empty() || !coverage.complete) return start + "not checked | |\n";
  std::string rows;
  for (const auto& [driver, gpus] : groups) {
    const std::string least =
        cuda::driver_text(driver) + (cuda::is_beyond_known_drivers(driver) ? "" : " or later");
    rows += start + join(gpus, "<br>") + " | " + (driver == 0 ? "not known" : least) + " |\n";
  }
  return rows;
}

std::string downloads_section(const ReleaseFiles& release, const std::string& tag,
                              const ReleaseTarget& target) {
  const std::string& url = target.repository_url;
  const std::string downloads = downloads_url(target, tag);
  std::string text = "### Downloads\n\n| File | For | NVIDIA GPUs | Driver |\n|---|---|---|---|\n";
  for (const manifest::Manifest& manifest : release.manifests) {
    text += rows_of(manifest, "", manifest.coverage, downloads);
    for (const manifest::Part& part : manifest.parts)
      text += rows_of(manifest, part.name, part.coverage, downloads);
    for (const manifest::Archive& archive : manifest.archives) {
      if (manifest.variant.is_sdist(archive.name))
        text += "| " + download_link(archive.name, downloads) + " | Source, for pip to build | | |\n";
    }
  }
  for (const ReleaseFile& file : release.files) {
    if (file.is_own) text += "| " + download_link(file.name, downloads) + " | | | |\n";
  }
  if (release.missing.empty()) return text;
  text += "\n**Missing from this release:** " + markdown_text(join(release.missing, ", ")) + ".";
  if (!url.empty() && !target.run_id.empty())
    text += " See [the run](" + url + "/actions/runs/" + target.run_id + ").";
  return text + "\n";
}

Findings check_complete(const ReleaseFiles& release, bool may_be_partial) {
  if (release.missing.empty()) return {};
  const bool goes_on = may_be_partial && !release.files.empty();
  return {{Rule("release-incomplete", goes_on ? Severity::warning : Severity::error),
           "the files of " + join(release.missing, ", ") + " are missing",
           std::string("run those jobs again") +
               (may_be_partial ? "" : "; `partial: true` publishes without them")}};
}

/// Sets the notes from the user's file, whose heading, if it starts with one, may be the title.
void read_notes(const fs::path& file, const Environment& variables, ReleasePage& page) {
  std::string text(trim(config::expand(config::read_text_file(file), variables)));
  if (page.title.empty() && text.starts_with("# ")) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    page.title = trim(text.substr(2, end - 2));
    text.erase(0, end);
  }
  page.notes = std::string(trim(text)) + "\n\n";
}

}  // namespace

std::string downloads_url(const ReleaseTarget& target, const std::string& tag) {
  Strings parts = split_exactly(tag, '/');
  std::ranges::transform(parts, parts.begin(), index::url_part);
  return target.repository_url.empty()
             ? ""
             : target.repository_url + "/releases/download/" + join(parts, "/") + "/";
}

bool names_prerelease(const std::string& tag) {
  const std::string version = from_version_on(tag);
  const std::string rest = version.substr(std::min(version.find_first_not_of("0123456789."), version.size()));
  const Strings words = split(rest, "0123456789.-_");
  const Strings marks = {"alpha", "beta", "rc", "pre", "preview", "dev", "nightly", "snapshot", "canary"};
  const bool is_pythons =
      rest.size() > 1 && (rest[0] == 'a' || rest[0] == 'b') && is_digit(rest[1]);  // 1.0b2
  return is_pythons || std::ranges::find_first_of(words, marks) != words.end();
}

ReleasePage release_page(const config::Matrix& matrix, const config::Publishing& how,
                         const ReleaseFiles& files, const ReleaseTarget& target) {
  const bool rolling = !how.branch.empty();
  Strings versions;
  for (const manifest::Manifest& manifest : files.manifests) {
    if (!has(versions, manifest.version)) versions.push_back(manifest.version);
  }
  if (versions.empty()) versions.push_back(probe::describe_source(matrix.project).version);
  ReleasePage page{.findings = check_complete(files, how.partial)};
  for (const std::string& version : rolling ? Strings{} : versions)
    append(page.findings, check_required_tag(matrix, target.tag, version));
  append(page.findings, check_identity(matrix, files, target));
  if (has_errors(page.findings)) throw Error(Failure::check, page.findings);

  Environment variables = {{"CUSHIP_PROJECT", matrix.project.name},
                           {"CUSHIP_VERSION", versions.front()},
                           {"CUSHIP_COMMIT", target.commit.substr(0, 7)},
                           {"CUSHIP_DATE", today()}};
  variables["CUSHIP_TAG"] = page.tag = rolling ? config::expand(how.tag, variables) : target.tag;
  const auto matches = [&](const std::string& pattern) { return glob_match(pattern, page.tag); };
  page.prerelease = rolling || (how.prerelease ? std::ranges::any_of(*how.prerelease, matches)
                                               : names_prerelease(page.tag));
  page.title = config::expand(how.title, variables);
  if (!how.notes.empty()) read_notes(repository_of(matrix.file) / to_path(how.notes), variables, page);
  page.notes += downloads_section(files, page.tag, target);
  return page;
}

}  // namespace cuship::github
