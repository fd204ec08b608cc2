#include "plan/outputs.hpp"

namespace cuship::plan {

std::vector<Output> outputs_of(const Plan& plan) {
  std::vector<Output> outputs;
  for (const Artifact& artifact : plan.artifacts) {
    for (const fs::path& file : artifact.files)
      outputs.push_back({file, to_string(artifact.kind), artifact.kind == Artifact::Kind::runtime});
  }
  if (const auto& files = plan.release_files) {
    if (!plan.variant.after_pack.empty()) outputs.push_back({plan.options.out / "*", "attachments", true});
    if (files->sbom) outputs.push_back({*files->sbom, "sbom"});
    outputs.insert(
        outputs.end(),
        {{files->manifest, "manifest"}, {files->checksums, "checksums"}, {files->checksums_lock, "lock"}});
  }
  outputs.insert(outputs.end(), {{plan.workspace.root, "workspace"},
                                 {plan.workspace.lock(), "lock"},
                                 {plan.measurements, "measurements"}});
  if (plan.cache) outputs.push_back({plan.cache->folder, "cache"});
  if (plan.facts.preload_folder && plan.variant.os != Os::windows)
    outputs.push_back({*plan.facts.preload_folder, "libraries"});
  return outputs;
}

}  // namespace cuship::plan
