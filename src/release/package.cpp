#include "release/package.hpp"

#include <fmt/core.h>

#include "archive/checks.hpp"
#include "archive/listing.hpp"
#include "audit/acceptance.hpp"
#include "audit/scan.hpp"
#include "binary/loader_name.hpp"
#include "release/smoke.hpp"

namespace cuship::release {
namespace {

fs::path companion_folder(const plan::Plan& plan) { return plan.workspace.root / "runtime"; }

void check_unless_accepted(Session& session, const Findings& findings) {
  session.check(audit::apply_acceptances(findings, session.plan().variant.accept));
}

Bundle bundle(Session& session) {
  const plan::Plan& plan = session.plan();
  const bool apart = plan.variant.bundle_runtime == config::Bundling::companion;
  Bundle result =
      bundle_runtime({plan.workspace.stage(), apart ? companion_folder(plan) : plan.workspace.stage(),
                      plan.facts.toolkit.value().library_folders, plan.variant.os, plan.variant.external});
  check_unless_accepted(session, result.findings);
  return result;
}

/// Scans the stage with its companion, and names files as they stand in the release.
audit::Inventory scan_release(const plan::Plan& plan) {
  std::vector<fs::path> folders = {plan.workspace.stage()};
  if (fs::exists(companion_folder(plan))) folders.push_back(companion_folder(plan));
  audit::Inventory inventory = audit::scan(folders, {.threads = plan.facts.resources.cores});
  const auto shorten = [&](std::string& text) {
    for (const fs::path& folder : folders) text = replace_all(text, to_text(folder) + "/", "");
  };
  for (audit::InventoryFile& file : inventory.files) shorten(file.path);
  for (audit::InventoryLink& link : inventory.links) shorten(link.path);
  for (Finding& finding : inventory.findings) {
    for (std::string* text : {&finding.message, &finding.subject, &finding.location.file}) shorten(*text);
  }
  inventory.trees.at(0).name = plan.stem;
  return inventory;
}

void audit_stage(Session& session, const audit::Inventory& inventory, const audit::Request& request,
                 const Bundle& bundle) {
  const config::Variant& variant = session.plan().variant;
  const bool apart = variant.bundle_runtime == config::Bundling::companion;
  const audit::LoadOptions load{true,          variant.external, apart ? bundle.paths() : Strings{},
                                variant.glibc, variant.os,       variant.cpu};
  session.check(session.outcome().audit.emplace(audit::audit_files(inventory, request, load)).findings);
}

archive::Entries list_release(Session& session, const fs::path& folder) {
  const config::Variant& variant = session.plan().variant;
  archive::Listing listing = archive::list_folder(folder, {.link_duplicates = variant.link_duplicates,
                                                           .flatten_links = variant.flatten_links,
                                                           .for_windows = variant.os == Os::windows,
                                                           .for_zip = has(variant.formats, "zip"),
                                                           .loader_name = binary::loader_name_of});
  check_unless_accepted(session, listing.findings);
  return std::move(listing.entries);
}

void pack(Session& session, Package& package, const fs::path& folder, bool companion) {
  const plan::Plan& plan = session.plan();
  std::vector<fs::path> outputs;
  for (const std::string& format : plan.variant.formats) {
    outputs.push_back(plan.workspace.root / "packed" /
                      to_path(plan.stem + (companion ? "-runtime." : ".") + format));
  }
  const archive::Entries entries = list_release(session, folder);
  const archive::WriteOptions options{.threads = plan.facts.resources.cores,
                                      .prefix = plan.variant.prefix,
                                      .effort = archive::parse_effort(plan.variant.effort),
                                      .timestamp = archive_time(plan),
                                      .verify = true,
                                      .on_progress = [&](double fraction) { session.progress(fraction); }};
  for (archive::Written& written : archive::write_archives(entries, outputs, options)) {
    check_unless_accepted(session, written.findings);
    package.archives.push_back({std::move(written), entries, companion});
  }
}

void check_sizes(Session& session, const Package& package) {
  const plan::Plan& plan = session.plan();
  Strings images;
  for (const audit::ImageSize& image : session.outcome().audit.value().images) {
    images.push_back(image.image + " " + format_size(image.bytes));
  }
  Findings findings;
  for (const PackedArchive& packed : package.archives) {
    archive::Written named = packed.written;
    named.path = named.path.filename();
    for (Finding& finding : archive::check_size(named, packed.entries, plan.variant.max_size)) {
      const std::uint64_t before = plan.facts.measured.archive_bytes;
      if (before > 0 && before < named.bytes) {
        finding.message += fmt::format("\n  it has grown by {} since the last release built here",
                                       format_size(named.bytes - before));
      }
      if (!images.empty() && !packed.companion) finding.message += "\n  device code: " + join(images, ", ");
      findings.push_back(std::move(finding));
    }
  }
  check_unless_accepted(session, findings);
}

}  // namespace

std::int64_t archive_time(const plan::Plan& plan) {
  const std::string name = "SOURCE_DATE_EPOCH";
  const Environment& given = plan.variant.env.contains(name) ? plan.variant.env : plan.facts.environment;
  return archive::parse_source_date(given.contains(name) ? given.at(name) : "");
}

Package make_package(Session& session, const audit::Request& request) {
  const plan::Plan& plan = session.plan();
  Package package;
  if (plan.variant.uses_cuda && plan.variant.bundle_runtime != config::Bundling::none) {
    session.phase("bundle", [&] { package.bundle = bundle(session); });
  }
  session.phase("audit", [&] { audit_stage(session, scan_release(plan), request, package.bundle); });
  session.phase("pack", [&] {
    pack(session, package, plan.workspace.stage(), false);
    if (plan.variant.bundle_runtime == config::Bundling::companion && !package.bundle.libraries.empty()) {
      pack(session, package, companion_folder(plan), true);
    }
    check_sizes(session, package);
  });
  if (!plan.variant.smoke.empty()) session.phase("smoke", [&] { run_smoke_command(session, package); });
  return package;
}

}  // namespace cuship::release
