#include "release/packaging.hpp"

#include "package/extra_archives.hpp"
#include "package/hooks.hpp"
#include "package/smoke.hpp"
#include "package/split.hpp"
#include "package/stage.hpp"
#include "package/stage_audit.hpp"
#include "release/leftovers.hpp"

namespace cuship::release {
namespace {

Packaged fill_stage(const plan::Plan& plan, package::WheelBuilds& wheels, Log& log) {
  Packaged result;
  log.phase("stage", [&] {
    if (!plan.variant.releases_wheels()) wheels.finish(log);
    package::stage_release(plan, log);
    result.stale_files = stale_files_in_stage(plan);
    log.check(stale_file_findings(plan, result.stale_files));
    package::separate_debug_symbols(plan, log);
  });
  if (plan.variant.releases_wheels()) log.phase("repair", [&] { wheels.finish(log); });
  for (const plan::Artifact& artifact : plan.artifacts) {
    if (!artifact.bundles_for) continue;
    log.phase("bundle", [&] {
      result.bundle = package::bundle_runtime(plan, artifact);
      log.check(result.bundle.findings);
    });
  }
  return result;
}

/// A part's warnings and notes would repeat the whole's, so only its report in the manifest has them.
std::vector<manifest::Part> audit_release(const plan::Plan& plan, const std::optional<KeptWheels>& kept,
                                          audit::Request& request, Outcome& outcome, Log& log) {
  const auto audit = [&](const plan::Artifact& lead) {
    return package::audit_stages(
        plan, lead, kept ? kept->wheels(plan.options.out, lead.part.name) : std::vector<fs::path>{}, request);
  };
  log.check(outcome.audit.emplace(audit(plan.artifacts.front())).findings);
  std::vector<manifest::Part> parts;
  for (const plan::Artifact* lead : plan.part_leads()) {
    parts.push_back({lead->part, audit(*lead)});
    log.check(package::in_part(lead->part, errors_in(parts.back().coverage.findings)));
  }
  return parts;
}

}  // namespace

Packaged package_release(const plan::Plan& plan, const BuildOptions& options, package::WheelBuilds& wheels,
                         audit::Request& request, Outcome& outcome, Log& log) {
  const config::Variant& variant = plan.variant;
  Packaged result = fill_stage(plan, wheels, log);
  if (!plan.part_leads().empty())
    log.phase("split", [&] { package::fill_parts(plan, request.provenance, log); });
  if (options.lists_stage) outcome.staged = package::list_stages(plan);
  if (!variant.before_pack.empty()) {
    log.phase("before-pack", [&] {
      result.unsigned_files = package::list_stages(plan);
      package::run_before_pack(plan, log);
      if (package::are_the_same(result.unsigned_files, package::list_stages(plan)))
        result.unsigned_files.clear();
    });
  }
  package::fill_extra_archives(plan);
  for (const plan::Artifact* lead : plan.leads()) package::keep_only_wheels(plan, *lead, log);

  const auto audit = [&] {
    log.phase("audit", [&] { result.parts = audit_release(plan, options.kept, request, outcome, log); });
  };
  audit();
  log.phase("pack", [&] {
    result.files = package::pack_artifacts(plan, wheels, log);
    log.check(package::check_sizes(plan, result.files, outcome.audit.value(), request));
  });
  if (!variant.after_pack.empty()) {
    package::AfterPack after;
    log.phase("after-pack", [&] {
      after = package::run_after_pack(plan, result.files, log);
      log.check(package::check_sizes(plan, result.files, outcome.audit.value(), request));
    });
    result.attachments = std::move(after.attachments);
    for (const package::PackedFile* file : after.refilled) {
      package::restage(plan, *file);
      audit();
    }
  }
  if (!plan.artifacts.front().hooks_named("smoke").empty())
    log.phase("smoke", [&] { log.check(package::run_smoke_test(plan, result.files, log)); });
  return result;
}

}  // namespace cuship::release
