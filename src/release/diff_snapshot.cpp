#include "release/diff_snapshot.hpp"

#include <set>

#include "audit/audit.hpp"
#include "audit/report_json.hpp"
#include "audit/scan.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/mapped_file.hpp"
#include "cuda/gpus.hpp"

namespace cuship::release {
namespace {

Error unusable_manifest(const std::string& name, const std::string& why) {
  return {Failure::input,
          "not a manifest that this cuship can compare: " + why,
          "name the NAME.manifest.json that `cuship build` wrote, or the archive itself",
          {name}};
}

GpuSupport read_gpu_support(const Json& row, const std::string& name) {
  const std::string status = row.at("status");
  if (status == "none") return {};
  if (status != "native" && status != "jit")
    throw unusable_manifest(name, "'" + status + "' is not a status");
  const Json& driver = row.at("min_driver");
  return {status == "jit" ? audit::Status::jit : audit::Status::native, row.at("image"), row.at("cuda_arch"),
          driver.is_null() ? 0 : driver.get<int>()};
}

std::optional<Version> read_floor_version(const Json& value, const std::string& name) {
  if (value.is_null()) return std::nullopt;
  auto version = Version::parse(value.get<std::string>());
  if (!version) throw unusable_manifest(name, value.dump() + " is not a version");
  return version;
}

/// `coverage` is an audit's JSON, which a manifest holds as it is.
Snapshot snapshot_of_coverage(const Json& coverage, const std::string& name) {
  Snapshot snapshot{name};
  for (const Json& row : coverage.at("gpus")) {
    const auto gpu = cuda::parse_capability(row.at("cc").get<std::string>());
    if (!gpu) throw unusable_manifest(name, row.at("cc").dump() + " is not a capability");
    snapshot.gpus[*gpu] = read_gpu_support(row, name);
  }
  snapshot.glibc = read_floor_version(coverage.at("glibc"), name);
  snapshot.libstdcxx = read_floor_version(coverage.at("glibcxx"), name);
  for (const Json& image : coverage.at("images"))
    snapshot.images.emplace_back(image.at("image"), image.at("bytes"));
  return snapshot;
}

Snapshot snapshot_of_manifest(const Json& manifest, const std::string& name) {
  if (manifest.at("schema") != 1)
    throw unusable_manifest(name, "its schema is " + manifest.at("schema").dump() + ", not 1");
  if (!manifest.at("coverage").value("complete", true))
    throw unusable_manifest(name, "its audit could not read every file");
  Snapshot snapshot = snapshot_of_coverage(manifest.at("coverage"), name);
  for (const auto& [phase, seconds] : manifest.at("timings").items())
    snapshot.phases.emplace_back(phase, seconds);
  // Each format holds the same files, so one main archive and one companion tell all.
  std::set<bool> kinds;
  for (const Json& asset : manifest.at("archives")) {
    const bool companion = asset.value("companion", false);
    if (!kinds.insert(companion).second) continue;
    if (!companion) snapshot.archive_bytes = asset.at("bytes").get<std::uint64_t>();
    for (const Json& file : asset.at("files")) {
      if (!file.contains("link")) snapshot.files.emplace_back(file.at("name"), file.at("bytes"));
    }
  }
  return snapshot;
}

Snapshot snapshot_of_files(const fs::path& path, const std::vector<int>& gpus) {
  const audit::Inventory inventory = audit::scan({path});
  if (!inventory.findings.empty()) throw Error(Failure::input, inventory.findings);
  const audit::Report report = audit::audit_files(inventory, {.gpus = gpus}, audit::LoadOptions{});
  Snapshot snapshot = snapshot_of_coverage(audit::report_json(report), to_text(path));
  const audit::Tree& root = inventory.trees.front();
  snapshot.lone_file = root.kind == audit::Tree::Kind::file;
  if (root.kind == audit::Tree::Kind::archive) snapshot.archive_bytes = fs::file_size(path);
  for (const audit::InventoryFile& file : inventory.files) {
    if (file.tree == 0 || root.kind == audit::Tree::Kind::archive) {
      snapshot.files.emplace_back(file.inner_path, static_cast<double>(file.bytes));
    }
  }
  return snapshot;
}

}  // namespace

Snapshot take_snapshot(const fs::path& path, const std::vector<int>& gpus) {
  const std::string name = to_text(path);
  std::error_code ignored;
  const bool is_json =
      fs::is_regular_file(path, ignored) &&
      (name.ends_with(".json") || trim(MappedFile(path).bytes().substr(0, 64)).starts_with('{'));
  if (!is_json) return snapshot_of_files(path, gpus);
  try {
    return snapshot_of_manifest(parse_json(read_file(path), name), name);
  } catch (const Json::exception& problem) {
    throw unusable_manifest(name, complaint(problem));
  }
}

}  // namespace cuship::release
