#include "package/stage_audit.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "archive/listing.hpp"
#include "audit/acceptance.hpp"
#include "audit/scan/scan.hpp"
#include "audit/scan/scan_names.hpp"
#include "audit/sources.hpp"

namespace cuship::package {
namespace {

Strings file_names_in(const fs::path& stage) {
  Strings names;
  for (const archive::Entry& entry : archive::read_folder(stage)) {
    if (entry.type != archive::EntryType::folder) names.push_back(entry.name);
  }
  return names;
}

/// An audit judges GPUs over all its files together, so one Python's wheel could hide a gap in another's. So
/// the wheels are also compared with each other.
Findings check_wheels_alike(const audit::Inventory& inventory) {
  std::set<std::size_t> with_kernels;
  for (const audit::InventoryFile& file : inventory.files) {
    if (file.binary && !file.binary->nvidia &&
        std::ranges::any_of(file.binary->modules, &binary::Module::has_kernels))
      with_kernels.insert(file.tree);
  }
  Findings findings;
  for (std::size_t index = 0; index < inventory.trees.size(); ++index) {
    const audit::Tree& tree = inventory.trees[index];
    const auto twin = std::ranges::find_if(with_kernels, [&](std::size_t other) {
      const auto& package = inventory.trees[other].package;
      return tree.package && package && package->name == tree.package->name &&
             package->version == tree.package->version;
    });
    if (with_kernels.contains(index) || twin == with_kernels.end()) continue;
    findings.push_back({"no-device-code",
                        fmt::format("it holds no CUDA kernel, and {} does", inventory.trees[*twin].name),
                        "see in the log why the build for this Python went without CUDA",
                        {tree.name},
                        tree.name});
  }
  return findings;
}

}  // namespace

void add_nvidia_marks(audit::Provenance& provenance, const audit::Inventory& inventory,
                      const plan::Plan& plan) {
  std::set<std::string> unknown;
  for (const audit::InventoryFile& file : inventory.files) {
    if (!file.binary || file.binary->nvidia) continue;
    for (const binary::Module& module : file.binary->modules) {
      if (!module.bare && module.linkage != binary::Linkage::linked &&
          !provenance.origins.contains(module.mark) && !provenance.nvidia_marks.contains(module.mark))
        unknown.insert(module.mark);
    }
  }
  if (plan.facts.toolkit)
    provenance.nvidia_marks.merge(
        audit::marks_of_nvidia_among(std::move(unknown), plan.facts.toolkit->library_folders));
}

audit::Report audit_stages(const plan::Plan& plan, const plan::Artifact& lead,
                           const std::vector<fs::path>& kept_wheels, audit::Request& request) {
  const config::Variant& variant = plan.variant;
  audit::LoaderOptions load{true, variant.external, {}, variant.glibc, variant.os, variant.cpu};
  load.duplicates = false;  // Packing reports them, and can store them once.
  std::vector<fs::path> stages = {lead.stage};
  for (const plan::Artifact& artifact : plan.artifacts) {
    if (!artifact.is_shared() || !fs::exists(artifact.stage)) continue;
    stages.push_back(artifact.stage);
    if (artifact.kind == plan::Artifact::Kind::runtime) load.companion = file_names_in(artifact.stage);
  }
  stages.insert(stages.end(), kept_wheels.begin(), kept_wheels.end());
  const bool is_source = lead.kind == plan::Artifact::Kind::sdist;  // A binary in it is data to the project.
  audit::Inventory inventory =
      audit::scan(is_source ? std::vector<fs::path>{} : stages, {.threads = plan.facts.resources.cores,
                                                                 .inner_names = true,
                                                                 .count_kernels = !request.gpus.empty(),
                                                                 .marks = true});
  for (const plan::Artifact& artifact : plan.artifacts) {
    const auto tree = std::ranges::find(inventory.trees, to_text(artifact.stage), &audit::Tree::name);
    if (tree == inventory.trees.end()) continue;
    tree->name = artifact.name;
    const auto index = static_cast<std::size_t>(tree - inventory.trees.begin());
    for (const audit::InventoryFile& file : inventory.files) {
      if (artifact.kind == plan::Artifact::Kind::runtime && file.tree == index && file.binary)
        load.companion_libraries.push_back(*file.binary);
    }
    if (artifact.kind == plan::Artifact::Kind::extra) tree->companion = file_names_in(lead.stage);
    if (!artifact.debug_symbols) continue;
    std::erase_if(inventory.files, [&](const auto& file) {
      return file.tree == index && audit::holds_debug_symbols(file.path);
    });
    std::erase_if(inventory.findings,
                  [](const Finding& finding) { return audit::holds_debug_symbols(finding.subject); });
  }
  if (!lead.is_part()) add_nvidia_marks(request.provenance, inventory, plan);
  audit::Report report = audit::audit_files(
      inventory, lead.is_part() ? audit::narrowed_to(request, lead.part.gpus) : request, load);
  append(report.findings, audit::apply_acceptances(check_wheels_alike(inventory), variant.accept));
  return report;
}

}  // namespace cuship::package
