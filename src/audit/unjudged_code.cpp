#include "audit/unjudged_code.hpp"

#include "audit/code.hpp"
#include "binary/amd_code.hpp"

namespace cuship::audit {
namespace {

bool uses_nvrtc(const InventoryFile& file, const Request& request) {
  return file.binary && file.binary->uses_nvrtc && !is_vendor_library(file, request);
}

bool has_amd_code(const InventoryFile& file) { return file.binary && !file.binary->amd_targets.empty(); }

}  // namespace

bool compiles_at_run_time(const Inventory& inventory, const Request& request) {
  return std::ranges::any_of(inventory.files,
                             [&](const InventoryFile& file) { return uses_nvrtc(file, request); });
}

bool holds_amd_code(const Inventory& inventory) { return std::ranges::any_of(inventory.files, has_amd_code); }

Findings check_unjudged_code(const Inventory& inventory, const Request& request, bool has_kernels) {
  const Severity severity = has_kernels || request.gpus.empty() ? Severity::note : Severity::error;
  Findings findings;
  for (const InventoryFile& file : inventory.files) {
    if (uses_nvrtc(file, request)) {
      findings.push_back({Rule("run-time-code", severity),
                          "it can compile kernels at run time with NVRTC; which GPUs those serve is unknown",
                          "run it on the GPUs, and then accept this finding; the NVRTC that it finds must "
                          "have a target for each",
                          {file.path},
                          file.path});
    }
    if (!has_amd_code(file)) continue;
    const Strings& targets = file.binary->amd_targets;
    const std::string named = targets == Strings{std::string(binary::unknown_amd_target)}
                                  ? "whose targets could not be read"
                                  : "for " + join(targets, ", ");
    findings.push_back(
        {"amd-code", "it holds AMD GPU code " + named + ", which is not audited", "", {file.path}, named});
  }
  return findings;
}

}  // namespace cuship::audit
