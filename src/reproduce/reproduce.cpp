#include "reproduce/reproduce.hpp"

#include <fmt/format.h>

#include "audit/acceptance.hpp"
#include "base/own_folder.hpp"
#include "base/quoting.hpp"
#include "base/redaction.hpp"
#include "config/names.hpp"
#include "config/secrets.hpp"
#include "cuda/torch_version.hpp"
#include "manifest/verify.hpp"
#include "probe/checkout.hpp"
#include "probe/source_files.hpp"
#include "readiness/readiness.hpp"
#include "release/provenance.hpp"
#include "release/sequence.hpp"
#include "reproduce/withheld_values.hpp"

namespace cuship::reproduce {
namespace {

fs::path reproduction_parent() { return host::cache_folder() / "work"; }

config::Project recorded_project(const manifest::Manifest& manifest, const fs::path& file) {
  // The project's name and version become part of file names, so a manifest's are checked as a matrix's are.
  for (const std::string& name : {manifest.project, manifest.version})
    config::check_name_part(name, {to_text(file)});
  return {.name = manifest.project, .version = manifest.version, .source_place = {to_text(file)}};
}

/// The checkout as it is, with the ignored files that the release is known to have read.
Findings copy_as_it_is(const fs::path& source, const Strings& changed, const fs::path& destination) {
  const fs::path cache = resolved(host::cache_folder());
  probe::SourceFiles files = probe::list_source_files(
      source, [&](const fs::path& path) { return probe::is_cache_or_workspace(path, cache); });
  for (const std::string& name : changed) {
    const fs::path file = (source / to_path(name)).lexically_normal();
    if (is_within(file, source) && fs::is_regular_file(file) &&
        file.parent_path() == resolved(file.parent_path()))
      files.emplace(file, probe::Tracking::untracked);
  }
  return probe::copy_source_files(files, source, destination);
}

/// Asks for the very versions of torch that the release had, where the variant has left the last number open.
void pin_torches(manifest::Manifest& manifest) {
  const auto pin = [&](std::string& text) {
    auto request = cuda::TorchVersion::parse(text);
    for (const manifest::Archive& archive : manifest.archives) {
      const auto used = cuda::TorchVersion::parse(archive.torch);
      if (request && used && used->matches(*request))
        text = to_string(cuda::TorchVersion{used->number, request->build});
    }
  };
  std::ranges::for_each(manifest.variant.torches, pin);
  for (config::WheelBuild& build : manifest.variant.excluded) pin(build.torch);
}

Findings compare_archive(const manifest::Archive& recorded, const manifest::Manifest& rebuilt) {
  const auto again = std::ranges::find(rebuilt.archives, recorded.name, &manifest::Archive::name);
  const bool exists = again != rebuilt.archives.end();
  if (exists && again->sha256 == (recorded.packed_sha256.empty() ? recorded.sha256 : recorded.packed_sha256))
    return {};
  const Findings files = manifest::compare_members(
      recorded.name, recorded.files, exists ? again->files : std::vector<archive::HashedEntry>{});
  Findings findings = {
      {"asset-differs",
       files.empty() ? "the archive differs although every file in it is identical: it was packed differently"
                     : "the archive differs in " + count_of(files.size(), "file"),
       "",
       {recorded.name},
       recorded.name}};
  append(findings, files);
  return findings;
}

}  // namespace

Reproduction::Reproduction(fs::path manifest_file, ReproduceOptions options)
    : file_(std::move(manifest_file)),
      manifest_(manifest::read_manifest(file_, manifest::Section::provenance | manifest::Section::variant)),
      options_(std::move(options)),
      folder_(reproduction_parent()),
      project_(recorded_project(manifest_, file_)) {
  mark_own_folder(folder_.path());  // If this process is killed, a later build removes the folder.
  config::Variant& variant = manifest_.variant;
  variant.cache = false;
  variant.jobs = options_.jobs;
  variant.smoke.clear();  // Identical bytes need no second trial, and other bytes are the result.
  // A signature needs a key, and is seldom the same twice. The manifest has the files as they were before.
  variant.before_pack.clear();
  variant.after_pack.clear();
  variant.sysroot = variant.sysroot.value_or(false);
  pin_torches(manifest_);
  source_findings_ = restore_withheld_values(manifest_);
  config::learn_secrets({variant});
  get_source();
  source_findings_ = audit::apply_acceptances(std::move(source_findings_), variant.accept);
}

void Reproduction::get_source() {
  const std::string commit = manifest_.source.commit.value_or("");
  const bool dirty = manifest_.source.dirty.value_or(false);
  const fs::path clone = folder_.path() / "source";
  project_.source = clone / to_path(manifest_.source.folder);
  const auto warn = [&](const std::string& message) {
    source_findings_.push_back({Rule("source-differs", Severity::warning), message});
  };
  if (commit.empty()) {
    const fs::path source = resolved(options_.source.value_or(to_path(manifest_.source.path)));
    if (!fs::is_directory(source)) {
      throw Error(Failure::input,
                  "the release was not built from git, and " + to_text(source) + " is not there",
                  "name the project's source folder with --source", {to_text(file_)});
    }
    warn("the release was not built from git, so " + to_text(source) + " is taken as it is now");
    return append(source_findings_, copy_as_it_is(source, {}, clone));
  }

  std::vector<fs::path> places = {".", file_.parent_path(), to_path(manifest_.source.path)};
  if (options_.source) places = {*options_.source};
  for (const fs::path& place : places) {
    const auto repository = probe::repository_around(resolved(place));
    if (!repository || !probe::has_commit(*repository, commit)) continue;
    const bool as_it_is = dirty && probe::describe_source({.source = *repository}).commit == commit;
    probe::clone_at(*repository, commit, clone, !as_it_is);
    if (as_it_is) append(source_findings_, copy_as_it_is(*repository, manifest_.source.changed, clone));
    if (dirty) {
      warn(as_it_is ? "the release was built with uncommitted changes, so the checkout's present ones are "
                      "taken along"
                    : "the release was built with uncommitted changes, which this rebuild lacks");
    }
    return;
  }
  throw Error(Failure::input, "found no checkout that has commit " + commit,
              "run this in a clone of the project after `git fetch`, or name one with --source",
              {to_text(file_)});
}

plan::Plan Reproduction::make_plan(bool to_build) const {
  probe::Prober prober(project_);
  const plan::Options options{options_.out.value_or(folder_.path() / "dist"), folder_.path()};
  prober.replace_environment(release::output_variables(), manifest_.environment);
  if (manifest_.tools.contains("nvcc"))
    prober.prefer_toolkit(Version::parse(manifest_.tools.at("nvcc").version).value_or(Version{}));
  const config::Variant& variant = manifest_.variant;
  return to_build ? readiness::plan_to_build(prober, variant, options, options_.install_toolkit)
                  : prober.make_plan(variant, probe::Depth::inert, options);
}

plan::Plan Reproduction::plan() const { return make_plan(false); }

Findings Reproduction::differences(const plan::Plan& plan, probe::Depth depth) const {
  Findings findings = source_findings_;
  for (Finding& finding : findings) finding.set_severity(Severity::warning);
  const auto differs = [&](Rule rule, const std::string& what, const std::string& recorded,
                           const std::string& here) {
    if (recorded == here) return;
    findings.push_back({rule,
                        fmt::format("{}: the release had {}, and this build has {}", what, recorded, here),
                        "",
                        {},
                        what});
  };
  const std::map<std::string, manifest::Tool> tools = release::tools_of(plan, depth);
  for (const auto& [name, tool] : manifest_.tools) {
    const bool was_asked =
        depth != probe::Depth::inert || tools.contains(name) || has(Strings{"cmake", "ninja", "nvcc"}, name);
    if (name != "ccache" && was_asked)
      differs("tool-differs", name, tool.text(), tools.contains(name) ? tools.at(name).text() : "none");
  }
  const auto flags = [](const Strings& words) { return words.empty() ? "none" : shell_line(words); };
  differs("flag-differs", "CUDA flags", flags(manifest_.cuda_flags), flags(without_secrets(plan.cuda_flags)));
  return findings;
}

Findings Reproduction::run(const Observer& observer) const {
  if (has_errors(source_findings_)) throw Error(Failure::input, errors_in(source_findings_));
  const plan::Plan plan = make_plan(true);
  const bool was_signed = !manifest_.unsigned_files.empty();
  const release::Outcome outcome = release::run_plan(plan, {.lists_stage = was_signed}, observer);
  Findings findings = differences(plan, probe::Depth::whole);
  // Without its hook, a release may fail a later check. Its files can still be compared.
  if (outcome.failure && outcome.staged.empty()) {
    append(findings, errors_in(outcome.findings));
    throw Error(*outcome.failure, findings);
  }
  if (was_signed) {
    findings.push_back(
        {"hook-skipped",
         "`before-pack` changed the release, so its files are compared as they were before that"});
    if (outcome.failure && manifest_.variant.bundle_runtime == config::Bundling::companion)
      findings.push_back(
          {"hook-skipped",
           "without the hook the rebuild fails its checks, so the companion archive is not compared"});
    append(findings, manifest::compare_members(plan.stem, manifest_.unsigned_files, outcome.staged));
  }
  for (const manifest::Archive& recorded : manifest_.archives) {
    // The hook does not see the companion's files.
    if (!outcome.manifest || (was_signed && !recorded.companion)) continue;
    if (!recorded.packed_sha256.empty())
      findings.push_back({"hook-skipped",
                          "`after-pack` changed it, so it is compared as it was before that",
                          "",
                          {recorded.name}});
    append(findings, compare_archive(recorded, *outcome.manifest));
  }
  return findings;
}

}  // namespace cuship::reproduce
