#include <fmt/format.h>

#include "config/release_names.hpp"
#include "config/variables.hpp"
#include "cuda/gpus.hpp"
#include "plan/planning.hpp"
#include "plan/variables.hpp"

namespace cuship::plan {
namespace {

Artifact artifact_named(const Plan& plan, const std::string& name, Artifact::Kind kind,
                        const fs::path& stage) {
  Artifact artifact{name, kind, stage};
  for (const std::string& format : kind == Artifact::Kind::shard ? Strings{"tar"} : plan.variant.formats) {
    if (config::is_archive_format(format))
      artifact.files.push_back(plan.options.out / to_path(name + "." + format));
  }
  return artifact;
}

void plan_shard(Plan& plan, Shard shard) {
  const std::string name =
      fmt::format("{}{}-of-{}", shard_name_start(plan.name, plan.variant.name), shard.index, shard.count);
  plan.artifacts = {artifact_named(plan, name, Artifact::Kind::shard, plan.workspace.root / "shard")};
  if (const auto finding = check_shardable(plan.variant, plan.cache.has_value()))
    plan.findings.push_back(*finding);
}

/// The archive and the wheels of the whole release, or of one part. Both have the same stage.
void plan_archive_and_wheels(Plan& plan, const Part& part) {
  const bool is_whole = part.name.empty();
  const std::size_t first = plan.artifacts.size();
  Artifact archive = artifact_named(plan, is_whole ? plan.stem : config::part_stem(plan.stem, part.name),
                                    Artifact::Kind::archive, plan.workspace.stage(part.name));
  archive.part = part;
  if (is_whole && plan.variant.bundle_runtime == config::Bundling::same_archive)
    archive.bundles_for = archive.stage;
  if (!archive.files.empty()) plan.artifacts.push_back(archive);
  if (plan.variant.releases_wheels()) {
    const std::string pattern = is_whole ? "*.whl" : "*_" + config::package_spelling(part.name) + "-*.whl";
    plan.artifacts.push_back({.name = archive.name,
                              .kind = Artifact::Kind::wheels,
                              .stage = archive.stage,
                              .part = part,
                              .files = {plan.options.out / to_path(pattern)}});
  }
  if (is_whole && plan.variant.releases_sdist()) {
    plan.artifacts.push_back({.name = archive.name,
                              .kind = Artifact::Kind::sdist,
                              .stage = plan.workspace.root / "sdist",
                              .files = {plan.options.out / "*.tar.gz"}});
  }
  plan.artifacts[first].hooks = hook_steps(plan, part);
}

/// The first artifact is the archive or, if there is none, the wheels or else the sdist. The build fills its
/// stage.
void plan_main_artifacts(Plan& plan) {
  const config::Variant& variant = plan.variant;
  plan_archive_and_wheels(plan, {});
  Artifact& first = plan.artifacts.front();
  if (variant.build_kind() == config::BuildKind::cmake && variant.install)
    first.install = install_steps(plan);
  first.stage_patterns = variant.stage;
  for (config::StagePattern& item : first.stage_patterns)
    item.pattern = config::expand(item.pattern, matrix_variables(plan));
}

void plan_release(Plan& plan) {
  const config::Variant& variant = plan.variant;
  plan_main_artifacts(plan);
  if (variant.bundle_runtime == config::Bundling::companion) {
    plan.artifacts.push_back(artifact_named(plan, config::runtime_stem(plan.stem), Artifact::Kind::runtime,
                                            plan.workspace.root / "runtime"));
    plan.artifacts.back().bundles_for = plan.workspace.stage();
  }
  for (const config::ExtraArchive& extra : variant.archives) {
    const std::string name = config::stem_of(extra, variant, name_variables(plan));
    Artifact& artifact = plan.artifacts.emplace_back(
        artifact_named(plan, name, Artifact::Kind::extra, plan.workspace.root / "extra" / to_path(name)));
    artifact.takes = extra.files;
    artifact.debug_symbols = extra.debug_symbols;
    artifact.extra_name = extra.name;
  }
  for (const Part& part : parts_of(plan)) {
    plan_archive_and_wheels(plan, part);
    plan.reasons.push_back(
        {"split", "the code for " + join(cuda::capability_texts(part.gpus), ", "), part.name});
  }

  const fs::path& out = plan.options.out;
  ReleaseFiles& files =
      plan.release_files.emplace(ReleaseFiles{.manifest = out / to_path(plan.stem + manifest_suffix),
                                              .checksums = out / checksums_name,
                                              .checksums_lock = out / release_lock_name});
  if (std::ranges::any_of(plan.artifacts,
                          [](const Artifact& artifact) { return artifact.bundles_for.has_value(); }))
    files.sbom = out / to_path(plan.stem + sbom_suffix);
}

}  // namespace

std::string_view to_string(Artifact::Kind kind) {
  constexpr std::string_view names[] = {"archive", "runtime", "extra", "wheels", "sdist", "shard"};
  return names[static_cast<int>(kind)];
}

std::vector<Step> Artifact::hooks_named(std::string_view step_name) const {
  std::vector<Step> steps = hooks;
  std::erase_if(steps, [&](const Step& step) { return step.name != step_name; });
  return steps;
}

std::vector<const Artifact*> Plan::leads() const {
  std::vector<const Artifact*> found;
  for (const Artifact& artifact : artifacts) {
    if (found.empty() || (artifact.is_part() && artifact.part != found.back()->part))
      found.push_back(&artifact);
  }
  return found;
}

std::vector<const Artifact*> Plan::part_leads() const {
  std::vector<const Artifact*> found = leads();
  found.erase(found.begin());
  return found;
}

void plan_artifacts(Plan& plan) {
  plan.options.shard ? plan_shard(plan, *plan.options.shard) : plan_release(plan);
}

}  // namespace cuship::plan
