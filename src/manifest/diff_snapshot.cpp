#include "manifest/diff_snapshot.hpp"

#include <set>

#include "audit/coverage.hpp"
#include "audit/scan/scan.hpp"
#include "base/error.hpp"
#include "base/library_name.hpp"
#include "base/mapped_file.hpp"
#include "cuda/gpus.hpp"
#include "manifest/manifest.hpp"

namespace cuship::manifest {
namespace {

GpuSupport support_in(const audit::Verdict& verdict) {
  if (!verdict.runs()) return {verdict.status};
  const cuda::Target& image = verdict.image.value();
  return {verdict.status, to_string(cuda::Target{image.kind, image.arch, image.arch}),
          image.source.number * 10, std::max(verdict.need.driver, cuda::first_driver_of(verdict.gpu))};
}

/// The row that the project's own files give by themselves.
audit::Verdict own_verdict(const audit::Report& report, const audit::Verdict& whole) {
  std::optional<audit::Verdict> sum;
  bool vendor_counts = false;
  for (const audit::FileReport& file : report.files) {
    const auto row = std::ranges::find(file.gpus, whole.gpu, &audit::Verdict::gpu);
    if (row == file.gpus.end()) continue;
    if (file.vendor) {
      vendor_counts =
          vendor_counts || !row->runs() || (whole.runs() && row->need.driver == whole.need.driver);
    } else if (row->runs() || file.group.empty()) {
      sum = sum ? audit::combine(*sum, *row) : *row;
    }
  }
  return vendor_counts && sum && (!whole.runs() || sum->runs()) ? *sum : whole;
}

Snapshot snapshot_of_report(const audit::Report& report, const fs::path& path) {
  Snapshot snapshot{to_text(path)};
  for (const audit::Verdict& verdict : report.gpus) {
    snapshot.gpus[verdict.gpu] = support_in(verdict);
    snapshot.own_gpus[verdict.gpu] = support_in(own_verdict(report, verdict));
  }
  for (const audit::FileReport& file : report.files) {
    if (file.vendor) snapshot.nvidia_libraries.insert(LibraryName(file.path).stem);
  }
  if (report.glibc) snapshot.glibc = report.glibc->version;
  if (report.libstdcxx) snapshot.libstdcxx = report.libstdcxx->version;
  for (const audit::ImageSize& size : report.images)
    snapshot.images.emplace_back(size.image, static_cast<double>(size.bytes));
  return snapshot;
}

Snapshot snapshot_of_manifest(const fs::path& path) {
  const Manifest manifest = read_manifest(path, Section::coverage);
  if (!manifest.coverage.complete) {
    throw Error(Failure::input, "the manifest cannot be compared: its audit could not read every file",
                "name the archive itself", {to_text(path)});
  }
  Snapshot snapshot = snapshot_of_report(manifest.coverage, path);
  // An older manifest may have rows for Jetsons whatever its CPU.
  for (auto& [gpu, support] : snapshot.gpus) {
    if (!cuda::can_be_in(gpu, to_string(manifest.variant.cpu), manifest.variant.os))
      support = snapshot.own_gpus[gpu] = {};
  }
  for (const PhaseTime& phase : manifest.timings) snapshot.phases.emplace_back(phase.name, phase.seconds);
  // The formats of an archive hold the same files, and the wheels for several Pythons nearly so.
  std::set<std::string> seen;
  for (const Archive& archive : manifest.archives) {
    if (!archive.part.empty()) continue;
    if (&archive == &manifest.archives.front()) snapshot.archive_bytes = archive.bytes;
    for (const archive::HashedEntry& file : archive.files) {
      if (file.entry.type == archive::EntryType::link || !seen.insert(file.entry.name).second) continue;
      snapshot.files.emplace_back(file.entry.name, static_cast<double>(file.entry.size));
      snapshot.file_digests.push_back(file.sha256);
    }
  }
  return snapshot;
}

Snapshot snapshot_of_files(const fs::path& path, const std::vector<int>& gpus) {
  const audit::Inventory inventory = audit::scan({path}, {.sha256 = true});
  if (!inventory.findings.empty()) throw Error(Failure::input, inventory.findings);
  const audit::Report report = audit::audit_files(inventory, {.gpus = gpus}, audit::LoaderOptions{});
  Snapshot snapshot = snapshot_of_report(report, path);
  const audit::Tree& root = inventory.trees.front();
  snapshot.lone_file = root.kind == audit::Tree::Kind::file;
  if (root.kind == audit::Tree::Kind::archive) snapshot.archive_bytes = fs::file_size(path);
  for (const audit::InventoryFile& file : inventory.files) {
    if (file.tree == 0 || root.kind == audit::Tree::Kind::archive) {
      snapshot.files.emplace_back(file.inner_path, static_cast<double>(file.bytes));
      snapshot.file_digests.push_back(file.sha256);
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
  return is_json ? snapshot_of_manifest(path) : snapshot_of_files(path, gpus);
}

}  // namespace cuship::manifest
