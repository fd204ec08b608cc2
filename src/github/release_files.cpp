#include "github/release_files.hpp"

#include <fmt/format.h>

#include <thread>

#include "archive/checks.hpp"
#include "base/parallel.hpp"
#include "base/sha256.hpp"
#include "github/jobs.hpp"
#include "manifest/release_folder.hpp"
#include "plan/plan.hpp"

namespace cuship::github {
namespace {

using plan::checksums_name;

std::vector<ReleaseFile> hashed_files(const fs::path& folder) {
  std::vector<ReleaseFile> files;
  std::error_code absent;  // No job delivered anything.
  for (const auto& entry : fs::recursive_directory_iterator(folder, absent)) {
    const std::string name = to_text(entry.path().filename());
    if (entry.is_regular_file() && !name.starts_with('.'))
      files.push_back({{name, entry.file_size()}, entry.path(), true});
  }
  std::ranges::sort(files, {},
                    [](const ReleaseFile& file) { return std::pair(lower(file.name), file.path); });
  parallel_for(files.size(), static_cast<int>(std::thread::hardware_concurrency()),
               [&](std::size_t i) { files[i].sha256 = sha256_file(files[i].path); });
  return files;
}

/// Holds the file `name` beside `list` to the hash that `list` gives. Returns it, if it is there.
ReleaseFile* check_listed(std::vector<ReleaseFile>& files, const fs::path& list, const std::string& name,
                          const std::string& hash, Findings& findings) {
  const fs::path path = (list.parent_path() / to_path(name)).lexically_normal();
  const auto file = std::ranges::find(files, path, &ReleaseFile::path);
  const std::string fix = "run the job that made it again";
  if (file == files.end()) {
    findings.push_back({"asset-missing",
                        to_text(list.filename()) + " lists this file, and it is not there",
                        fix,
                        {to_text(path)},
                        name});
    return nullptr;
  }
  if (file->sha256 != hash)
    findings.push_back({"asset-differs",
                        "it is not the file that " + to_text(list.filename()) + " lists",
                        fix,
                        {to_text(path)},
                        name});
  return &*file;
}

std::vector<manifest::Manifest> checked_manifests(std::vector<ReleaseFile>& files, Findings& findings) {
  std::vector<manifest::Manifest> manifests;
  for (ReleaseFile& file : files) {
    for (const auto& [name, sum] :
         manifest::read_checksums(file.name == checksums_name ? read_file(file.path) : ""))
      check_listed(files, file.path, name, sum, findings);
    if (!file.name.ends_with(".manifest.json")) continue;
    file.is_own = false;
    manifests.push_back(manifest::read_manifest(
        file.path, manifest::Section::provenance | manifest::Section::variant | manifest::Section::coverage));
    for (const manifest::Asset& asset : manifests.back().assets()) {
      if (ReleaseFile* listed = check_listed(files, file.path, asset.name, asset.sha256, findings))
        listed->is_own = false;
    }
  }
  return manifests;
}

/// A release has no folders, so equal files of one name become one.
std::vector<ReleaseFile> one_of_each_name(const std::vector<ReleaseFile>& files, Findings& findings) {
  std::vector<ReleaseFile> kept;
  for (const ReleaseFile& file : files) {
    const auto refuse = [&](const std::string& why, const std::string& fix) {
      findings.push_back({"asset-refused", why, fix, {to_text(file.path)}, file.name});
    };
    if (file.name == checksums_name) continue;
    if (!kept.empty() && lower(kept.back().name) == lower(file.name)) {
      if (kept.back().sha256 != file.sha256 || kept.back().name != file.name)
        refuse(to_text(kept.back().path) + " is another file of the same name", "give each its own name");
      continue;
    }
    if (file.bytes == 0) refuse("GitHub takes no empty file", "leave it out of the job's `files`");
    if (file.bytes >= archive::asset_limit) {
      refuse(fmt::format("it has {}, and GitHub's limit is 2 GiB", format_size(file.bytes)),
             "split it with `archives` or `bundle-runtime: companion`; `max-size` catches this in the build");
    }
    if (!std::ranges::all_of(
            file.name, [](char c) { return is_letter_or_digit(c) || has(std::string_view("._+-@"), c); }))
      refuse("GitHub would rename this file, and its checksum would not find it",
             "name it with letters, digits and ._+-");
    kept.push_back(file);
  }
  return kept;
}

/// The download gives each artifact a folder of its name, unless there is only one.
bool has_delivered(const config::OwnJob& job, const ReleaseFiles& release,
                   const std::vector<ReleaseFile>& files, const fs::path& folder) {
  return std::ranges::any_of(files, [&](const ReleaseFile& file) {
    const std::string top = to_text(*file.path.lexically_relative(folder).begin());
    return top.starts_with("release@") ? (top + "@").starts_with("release@" + job.id + "@")
                                       : file.is_own && release.manifests.empty();
  });
}

}  // namespace

std::string ReleaseFiles::checksums() const {
  std::string text;
  for (const ReleaseFile& file : files) text += file.sha256 + "  " + file.name + "\n";
  return text;
}

ReleaseFiles gather_release_files(const config::Matrix& matrix, const fs::path& folder,
                                  const Environment& results, std::string_view event) {
  const fs::path root = resolved(folder);
  Findings findings = errors_in(manifest::recover_release_folder(root));
  std::vector<ReleaseFile> files = hashed_files(root);
  const std::vector<manifest::Manifest> manifests = checked_manifests(files, findings);
  ReleaseFiles release{.files = one_of_each_name(files, findings)};
  for (const config::Variant& variant : matrix.variants) {
    const auto is_its = [&](const manifest::Manifest& one) { return one.variant.name == variant.name; };
    const auto found = std::ranges::find_if(manifests, is_its);
    if (found != manifests.end()) release.manifests.push_back(*found);
    if (found == manifests.end() && variant.runs_on(event)) release.missing.push_back(variant.name);
  }
  if (release.manifests.size() != manifests.size()) {
    findings.push_back({"asset-refused",
                        "this holds two releases of one variant, or one of a variant that the matrix lacks",
                        "publish from a folder that holds the files of one run",
                        {to_text(folder)}});
  }
  if (!findings.empty()) throw Error(Failure::check, findings);
  for (const config::OwnJob& job : matrix.github.jobs) {
    const std::string result = results.contains(job.id) ? results.at(job.id) : "success";
    if ((result == "skipped" && job.is_conditional()) || is_left_out(matrix, job, event)) continue;
    if (job.files.empty() && result != "success") {
      throw Error(Failure::check,
                  {{"release-incomplete", "the job '" + job.id + "' has not passed; its result is " + result,
                    "run it again, with the jobs that it needs", job.location}});
    }
    if (job.files.empty()) continue;
    if (result != "success" || !has_delivered(job, release, files, root)) release.missing.push_back(job.id);
  }
  return release;
}

}  // namespace cuship::github
