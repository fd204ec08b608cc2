#include <fmt/format.h>

#include "config/release_names.hpp"
#include "config/variables.hpp"
#include "plan/parts.hpp"
#include "plan/variables.hpp"

namespace cuship::plan {
namespace {

Artifact artifact_named(const Plan& plan, const std::string& name, Artifact::Kind kind,
                        const fs::path& stage) {
  Artifact artifact{name, kind, stage};
  for (const std::string& format : kind == Artifact::Kind::shard ? Strings{"tar"} : plan.variant.formats) {
    if (format != config::wheel_format)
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

/// The first artifact: the archive or, if there is none, the wheels. Both have the one stage that the build
/// fills.
void plan_main_artifacts(Plan& plan) {
  const config::Variant& variant = plan.variant;
  Artifact archive = artifact_named(plan, plan.stem, Artifact::Kind::archive, plan.workspace.stage());
  if (variant.bundle_runtime == config::Bundling::same_archive) archive.bundles_for = archive.stage;
  if (!archive.files.empty()) plan.artifacts.push_back(archive);
  if (variant.releases_wheels()) {
    plan.artifacts.push_back({.name = plan.stem,
                              .kind = Artifact::Kind::wheels,
                              .stage = archive.stage,
                              .files = {plan.options.out / "*.whl"}});
  }
  Artifact& first = plan.artifacts.front();
  if (variant.build_kind() == config::BuildKind::cmake && variant.install)
    first.install = install_steps(plan);
  first.stage_patterns = variant.stage;
  for (config::StagePattern& item : first.stage_patterns)
    item.pattern = config::expand(item.pattern, matrix_variables(plan));
  first.hooks = hook_steps(plan);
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
  constexpr std::string_view names[] = {"archive", "runtime", "extra", "wheels", "shard"};
  return names[static_cast<int>(kind)];
}

std::vector<Step> Artifact::hooks_named(std::string_view step_name) const {
  std::vector<Step> steps = hooks;
  std::erase_if(steps, [&](const Step& step) { return step.name != step_name; });
  return steps;
}

void plan_artifacts(Plan& plan) {
  plan.options.shard ? plan_shard(plan, *plan.options.shard) : plan_release(plan);
}

}  // namespace cuship::plan
