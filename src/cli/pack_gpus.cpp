#include "cli/pack_gpus.hpp"

#include "cuda/gpus.hpp"
#include "size/thin_folder.hpp"

namespace cuship::cli {
namespace {

/// Large libraries have modules for some GPUs alone, and only the program knows whether it needs them. The
/// whole folder has the same gap, so it is an error only where the GPU has no code at all.
Findings check_gpus_have_code(const audit::Inventory& inventory, const std::vector<int>& gpus) {
  const audit::Report report = audit::audit_files(inventory, {.gpus = gpus, .only_gpus = gpus});
  const bool has_own_files = !std::ranges::all_of(report.files, &audit::FileReport::vendor);
  const auto has_some_code = [&](const std::string& gpu) {
    return std::ranges::any_of(report.files, [&](const audit::FileReport& file) {
      return !(file.vendor && has_own_files) &&
             std::ranges::any_of(file.gpus, [&](const audit::Verdict& row) {
               return cuda::capability_text(row.gpu) == gpu && row.modules_without_code < file.modules;
             });
    });
  };
  Findings findings = report.findings;
  std::erase_if(findings, [](const Finding& finding) {
    return !has(Strings{"gpu-uncovered", "gpu-cpu", "gpu-unknown", "no-device-code"}, finding.rule);
  });
  for (Finding& finding : findings) {
    if (finding.rule == "gpu-cpu") finding.fix = "leave it out of --gpus";
    if (finding.rule == "no-device-code") finding.fix = "pack it without --gpus";
    if (finding.rule == "gpu-uncovered" && has_some_code(finding.subject))
      finding.set_severity(Severity::warning);
  }
  return findings;
}

}  // namespace

Findings thin_entries(archive::Entries& entries, const fs::path& folder, const std::vector<int>& gpus,
                      const fs::path& scratch, audit::ScanOptions options) {
  options.only_damage = true;
  const audit::Inventory inventory = audit::scan({folder}, options);
  if (!inventory.findings.empty()) throw Error(Failure::input, inventory.findings);
  Findings findings = check_gpus_have_code(inventory, gpus);
  if (has_errors(findings)) throw Error(Failure::check, findings);

  const size::Thinned thinned = size::thin_folder(folder, inventory, gpus, scratch, {}, options.threads);
  for (archive::Entry& entry : entries) {
    if (!thinned.files.contains(entry.name)) continue;
    entry.source = scratch / to_path(entry.name);
    entry.modified.reset();
  }
  append(findings, thinned.findings);
  return findings;
}

}  // namespace cuship::cli
