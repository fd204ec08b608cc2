#include "release/reproduce.hpp"

#include <fmt/core.h>

#include <set>

#include "base/json.hpp"
#include "base/quoting.hpp"
#include "release/build.hpp"
#include "release/checkout.hpp"
#include "release/prepare.hpp"
#include "release/provenance.hpp"
#include "release/secrets.hpp"
#include "release/verify.hpp"

namespace cuship::release {
namespace {

fs::path reproduction_parent() { return host::cache_folder() / "work"; }

config::Matrix recorded_matrix(const Manifest& manifest) {
  const Json matrix = {
      {"schema", 1},
      {"project", {{"name", manifest.project}, {"version", manifest.version}, {"source", "."}}},
      {"variants", Json::array({Json::parse(manifest.variant)})}};
  return config::parse_matrix(to_path(to_text(manifest.file) + " (its variant)"), dump(matrix));
}

/// Takes withheld values from this process's environment, or drops them.
void restore_secrets(Environment& variables, Findings& findings) {
  for (auto item = variables.begin(); item != variables.end();) {
    const auto value = item->second == withheld ? get_env(item->first) : item->second;
    if (value) {
      (item++)->second = *value;
      continue;
    }
    findings.push_back({"secret-withheld", Severity::warning,
                        "the manifest withholds " + item->first + ", so the rebuild goes without it",
                        "set it in the environment if the build needs it"});
    item = variables.erase(item);
  }
}

/// The sources whose anonymous namespace nvcc named with its process id, as in
/// _GLOBAL__N__d9fde9b7_4_n_cu_5fc1e63d_8267, where a file with an external symbol has no last part.
std::set<std::string> randomly_named_sources(const std::string& binary) {
  constexpr std::string_view lead = "_GLOBAL__N__";
  std::set<std::string> sources;
  for (auto at = binary.find(lead); at != std::string::npos; at = binary.find(lead, at + 1)) {
    const std::string rest = binary.substr(std::min(at + lead.size() + 9, binary.size()), 300);
    const auto digits = rest.find('_');
    const auto length = static_cast<std::size_t>(parse_integer(rest.substr(0, digits)).value_or(0));
    const std::size_t after = digits + 1 + length + 9;
    if (length == 0 || length > 255 || after + 1 >= rest.size() || rest[after] != '_') continue;
    if (is_digit(rest[after + 1])) sources.insert(rest.substr(digits + 1, length));
  }
  return sources;
}

/// Says so when the toolkit itself is why a staged file differs.
void explain(Finding& finding, const plan::Plan& plan) {
  const std::string& prefix = plan.variant.prefix;
  const fs::path file =
      plan.workspace.stage() / to_path(finding.subject.substr(
                                   std::min(finding.subject.size(), prefix.empty() ? 0 : prefix.size() + 1)));
  if (!plan.pins.cuda || *plan.pins.cuda >= Version{{13}} ||
      !is_within(resolved(file), plan.workspace.stage()) || !fs::is_regular_file(file))
    return;
  const std::set<std::string> sources = randomly_named_sources(read_file(file));
  if (sources.empty()) return;
  finding.message += fmt::format(
      ": CUDA {} puts its process id in the anonymous-namespace names of {}, for want of an "
      "ordinary external symbol there",
      to_string(*plan.pins.cuda), join({sources.begin(), sources.end()}, ", "));
  finding.fix = "give each such file one external function or variable that is no template, or use CUDA 13";
}

}  // namespace

Reproduction::Reproduction(Manifest manifest, ReproduceOptions options)
    : manifest_(std::move(manifest)),
      options_(std::move(options)),
      folder_(reproduction_parent()),
      matrix_(recorded_matrix(manifest_)) {
  config::Variant& variant = matrix_.variants.at(0);
  variant.cache = false;
  variant.jobs = options_.jobs;
  variant.smoke.clear();  // Identical bytes need no second trial, and other bytes are the result.
  for (Environment* variables : {&variant.cmake, &variant.env, &manifest_.environment}) {
    restore_secrets(*variables, source_findings_);
  }
  get_source();
}

void Reproduction::get_source() {
  const fs::path clone = folder_.path() / "source";
  matrix_.project.source = clone / to_path(manifest_.source_folder);
  const std::vector<fs::path> skipped = {resolved(host::cache_folder())};
  const auto warn = [&](const std::string& message) {
    source_findings_.push_back({"source-differs", Severity::warning, message});
  };
  if (manifest_.commit.empty()) {
    const fs::path source = resolved(options_.source.value_or(to_path(manifest_.source_path)));
    if (!fs::is_directory(source)) {
      throw Error(Failure::input,
                  "the release was not built from git, and " + to_text(source) + " is not there",
                  "name the project's source folder with --source", {to_text(manifest_.file)});
    }
    warn("the release was not built from git, so " + to_text(source) + " is taken as it is now");
    return copy_source(source, clone, skipped);
  }

  std::vector<fs::path> places = {".", manifest_.file.parent_path(), to_path(manifest_.source_path)};
  if (options_.source) places = {*options_.source};
  for (const fs::path& place : places) {
    const auto repository = repository_around(resolved(place));
    if (!repository || !has_commit(*repository, manifest_.commit)) continue;
    const bool as_it_is =
        manifest_.dirty && describe_source({.source = *repository}).commit == manifest_.commit;
    clone_at(*repository, manifest_.commit, clone, !as_it_is);
    if (as_it_is) copy_source(*repository, clone, skipped);
    if (manifest_.dirty) {
      warn(as_it_is ? "the release was built with uncommitted changes, so the checkout's present ones are "
                      "taken along"
                    : "the release was built with uncommitted changes, which this rebuild lacks");
    }
    return;
  }
  throw Error(Failure::input, "found no checkout that has commit " + manifest_.commit,
              "run this in a clone of the project after `git fetch`, or name one with --source",
              {to_text(manifest_.file)});
}

plan::Plan Reproduction::make_plan(bool to_build) const {
  Planner planner(matrix_.project, folder_.path());
  planner.replace_environment(output_variables(), manifest_.environment);
  if (manifest_.tools.contains("nvcc"))
    planner.prefer_toolkit(Version::parse(manifest_.tools.at("nvcc")).value_or(Version{}));
  const config::Variant& variant = matrix_.variants.at(0);
  return to_build ? planner.plan_to_build(variant, options_.install_toolkit) : planner.plan(variant);
}

plan::Plan Reproduction::plan() const { return make_plan(false); }

Findings Reproduction::differences(const plan::Plan& plan) const {
  Findings findings = source_findings_;
  const auto differs = [&](const char* rule, const std::string& what, const std::string& recorded,
                           const std::string& here) {
    if (recorded == here) return;
    findings.push_back({rule,
                        Severity::warning,
                        fmt::format("{}: the release had {}, and this build has {}", what, recorded, here),
                        "",
                        {},
                        what});
  };
  const std::map<std::string, Tool> tools = tools_of(plan);
  for (const auto& [name, version] : manifest_.tools) {
    if (name != "ccache")
      differs("tool-differs", name, version, tools.contains(name) ? tools.at(name).version : "none");
  }
  const auto flags = [](const Strings& words) { return words.empty() ? "none" : shell_line(words); };
  Strings here;
  for (const std::string& flag : plan.cuda_flags) here.push_back(without_secret(flag));
  differs("flag-differs", "CUDA flags", flags(manifest_.cuda_flags), flags(here));
  return findings;
}

Findings Reproduction::run(const Observer& observer) const {
  const plan::Plan plan = make_plan(true);
  const Outcome outcome = build(plan, {.out = options_.out.value_or(folder_.path() / "dist")}, observer);
  Findings findings = differences(plan);
  if (outcome.failure) {
    for (const Finding& finding : outcome.findings) {
      if (finding.severity == Severity::error) findings.push_back(finding);
    }
    throw Error(*outcome.failure, findings);
  }
  const Manifest rebuilt = read_manifest(outcome.manifest.value());
  for (const ManifestAsset& recorded : manifest_.archives) {
    const auto again = std::find_if(rebuilt.archives.begin(), rebuilt.archives.end(),
                                    [&](const ManifestAsset& asset) { return asset.name == recorded.name; });
    if (again != rebuilt.archives.end() && again->sha256 == recorded.sha256) continue;
    Findings files =
        compare_members(recorded.name, recorded.files,
                        again == rebuilt.archives.end() ? std::vector<archive::HashedEntry>{} : again->files);
    for (Finding& finding : files) explain(finding, plan);
    findings.push_back(
        {"asset-differs",
         Severity::error,
         files.empty()
             ? "the archive differs although every file in it is identical: it was packed differently"
             : "the archive differs in " + count_of(files.size(), "file"),
         "",
         {recorded.name},
         recorded.name});
    append(findings, files);
  }
  return findings;
}

}  // namespace cuship::release
