#include "release/packaging.hpp"

#include "package/extra_archives.hpp"
#include "package/hooks.hpp"
#include "package/smoke.hpp"
#include "package/split.hpp"
#include "package/stage.hpp"
#include "package/stage_audit.hpp"
#include "package/wheel_repair.hpp"
#include "release/leftovers.hpp"

namespace cuship::release {
namespace {

Packaged fill_stage(const plan::Plan& plan, Log& log) {
  Packaged result;
  log.phase("stage", [&] {
    package::stage_release(plan, log);
    result.stale_files = stale_files_in_stage(plan);
    log.check(stale_file_findings(plan, result.stale_files));
    package::separate_debug_symbols(plan, log);
  });
  if (plan.variant.releases_wheels()) log.phase("repair", [&] { package::finish_wheels(plan, log); });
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
std::vector<manifest::Part> audit_release(const plan::Plan& plan, audit::Request& request, Outcome& outcome,
                                          Log& log) {
  log.check(outcome.audit.emplace(package::audit_stages(plan, plan.artifacts.front(), request)).findings);
  std::vector<manifest::Part> parts;
  for (const plan::Artifact* lead : plan.part_leads()) {
    parts.push_back({lead->part, package::audit_stages(plan, *lead, request)});
    log.check(package::in_part(lead->part, errors_in(parts.back().coverage.findings)));
  }
  return parts;
}

}  // namespace

Packaged package_release(const plan::Plan& plan, audit::Request& request, bool lists_stage, Outcome& outcome,
                         Log& log) {
  const config::Variant& variant = plan.variant;
  Packaged result = fill_stage(plan, log);
  if (!plan.part_leads().empty())
    log.phase("split", [&] { package::fill_parts(plan, request.provenance, log); });
  if (lists_stage) outcome.staged = package::list_stages(plan);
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
    log.phase("audit", [&] { result.parts = audit_release(plan, request, outcome, log); });
  };
  audit();
  log.phase("pack", [&] {
    result.files = package::pack_artifacts(plan, log);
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
  if (!variant.smoke.empty())
    log.phase("smoke", [&] { log.check(package::run_smoke_test(plan, result.files, log)); });
  return result;
}

}  // namespace cuship::release
