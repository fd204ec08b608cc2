#include "release/publish.hpp"

#include "archive/checksums.hpp"
#include "audit/report_json.hpp"
#include "base/parallel.hpp"
#include "base/sha256.hpp"
#include "release/history.hpp"
#include "release/outcome_json.hpp"
#include "release/provenance.hpp"
#include "release/sbom.hpp"
#include "release/secrets.hpp"
#include "release/variant_json.hpp"

namespace cuship::release {
namespace {

using Hashes = std::map<fs::path, std::string>;

Hashes hash_files(const Package& package, int threads) {
  Hashes hashes;
  for (const PackedArchive& packed : package.archives) {
    for (const archive::Entry& entry : packed.entries) {
      if (entry.type == archive::EntryType::file) hashes[entry.source];
    }
  }
  std::vector<Hashes::value_type*> work;
  for (auto& item : hashes) work.push_back(&item);
  parallel_for(work.size(), threads, [&](std::size_t i) { work[i]->second = sha256_file(work[i]->first); });
  return hashes;
}

Json asset_json(const archive::Written& written) {
  return {{"name", to_text(written.path.filename())}, {"bytes", written.bytes}, {"sha256", written.sha256}};
}

Json archives_json(const plan::Plan& plan, const Package& package) {
  const Hashes hashes = hash_files(package, plan.facts.resources.cores);
  Json archives = Json::array();
  for (const PackedArchive& packed : package.archives) {
    Json files = Json::array();
    for (const archive::Entry& entry : packed.entries) {
      const std::string name = archive::name_in(plan.variant.prefix, entry.name);
      if (entry.type == archive::EntryType::link) files.push_back({{"name", name}, {"link", entry.target}});
      if (entry.type != archive::EntryType::file) continue;
      files.push_back(
          {{"name", name}, {"bytes", entry.size}, {"mode", entry.mode}, {"sha256", hashes.at(entry.source)}});
    }
    archives.push_back(asset_json(packed.written));
    archives.back().update({{"companion", packed.companion}, {"files", files}});
  }
  return archives;
}

Json source_json(const plan::Plan& plan, const Strings& changed) {
  const auto& repository = plan.facts.source.repository;
  return {{"commit", repository ? Json(plan.facts.source.commit) : Json(nullptr)},
          {"dirty", repository ? Json(!changed.empty()) : Json(nullptr)},
          {"changed",
           Strings(changed.begin(), changed.begin() + std::min<std::ptrdiff_t>(std::ssize(changed), 100))},
          {"folder", repository ? to_text(plan.project.source.lexically_relative(*repository)) : "."},
          {"path", to_text(plan.project.source)}};
}

Json manifest_json(const Outcome& outcome, const Package& package, const Strings& changed) {
  const plan::Plan& plan = outcome.plan;
  Json tools = Json::object();
  for (const auto& [name, tool] : tools_of(plan)) {
    tools[name] = {{"version", tool.version}};
    if (!tool.path.empty()) tools[name]["path"] = tool.path;
  }
  Strings flags;
  for (const std::string& flag : plan.cuda_flags) flags.push_back(without_secret(flag));
  return {{"schema", 1},
          {"project", {{"name", plan.project.name}, {"version", plan.facts.source.version}}},
          {"source", source_json(plan, changed)},
          {"variant", resolved_variant_json(plan)},
          {"tools", tools},
          {"flags", {{"cuda", flags}}},
          {"environment", recorded_environment(plan)},
          {"steps", steps_json(plan)},
          {"jobs", plan.parallelism.jobs},
          {"timings", phases_json(outcome.phases)},
          {"cuda_cache", cache_counts_json(outcome.cache.cuda)},
          {"coverage", audit::report_json(outcome.audit.value())},
          {"archives", archives_json(plan, package)}};
}

archive::Written write_asset(const fs::path& file, const std::string& text) {
  write_file(file, text);
  return {file, text.size(), sha256(text)};
}

/// Atomic at the destination, also across file systems.
void move_file(const fs::path& from, const fs::path& to) {
  std::error_code other_file_system;
  fs::rename(from, to, other_file_system);
  if (!other_file_system) return;
  const TempFolder aside(to.parent_path());
  fs::copy_file(from, aside.path() / "part");
  fs::rename(aside.path() / "part", to);
  fs::remove(from);
}

}  // namespace

void publish(Session& session, const Package& package, const fs::path& folder, const Strings& changed) {
  Outcome& outcome = session.outcome();
  const plan::Plan& plan = outcome.plan;
  Json manifest = manifest_json(outcome, package, changed);
  fs::create_directories(folder);
  plan::Measurements measured =
      load_measurements(plan.facts.cache_folder, plan.project.name, plan.variant.name);
  measured.archive_bytes = 0;
  for (const PackedArchive& packed : package.archives) {
    archive::Written written = packed.written;
    written.path = folder / written.path.filename();
    move_file(packed.written.path, written.path);
    measured.archive_bytes = std::max(measured.archive_bytes, written.bytes);
    outcome.archives.push_back(std::move(written));
  }
  std::vector<archive::Written> assets = outcome.archives;
  if (plan.variant.bundle_runtime != config::Bundling::none) {
    const SbomSubject subject{plan.project.name, plan.facts.source.version, plan.variant.name,
                              plan.facts.toolkit ? to_string(plan.facts.toolkit->version) : ""};
    outcome.sbom = folder / to_path(plan.stem + ".cdx.json");
    assets.push_back(write_asset(*outcome.sbom, cyclonedx_document(subject, package.bundle)));
    manifest["sbom"] = asset_json(assets.back());
  }
  outcome.manifest = folder / to_path(plan.stem + ".manifest.json");
  assets.push_back(write_asset(*outcome.manifest, dump(manifest)));
  archive::update_checksums(folder, assets);
  save_measurements(plan, measured);
}

}  // namespace cuship::release
