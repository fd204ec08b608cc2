#include "audit/gate_judge.hpp"

#include "audit/acceptance.hpp"
#include "cuda/gpus.hpp"

namespace cuship::audit {

Rule GateJudge::rule(const Gate& gate) const {
  if (gate.suspected) return "gate-suspected";
  return uses_feature_levels() ? Rule("feature-level") : Rule("gate-crossed");
}

std::vector<const Gate*> GateJudge::crossed_from(cuda::Arch source, int gpu, const Strings& files) const {
  const auto& compared = request_.gates.compared;
  const auto comparison = compared.find({source, gpu});
  const bool was_compared =
      comparison != compared.end() && std::ranges::all_of(files, [&](const std::string& file) {
        return comparison->second.files.contains(file) && !comparison->second.failures.contains(file);
      });
  std::vector<const Gate*> found;
  for (const Gate& gate : uses_feature_levels() ? feature_levels() : request_.gates.list) {
    const bool is_declared = gate.location.file.empty();
    if ((is_declared || !was_compared) && gate.separates(source, gpu)) found.push_back(&gate);
  }
  for (const auto& [substitution, result] : compared) {
    if (substitution.gpu != gpu || (was_compared && substitution.source != source)) continue;
    for (const Gate& gate : result.gates) {
      const auto reaches = [&](const std::string& file) { return gate.reaches.contains(file); };
      const bool counts =
          was_compared ? files.empty() || std::ranges::any_of(files, reaches) : gate.separates(source, gpu);
      if (counts) found.push_back(&gate);
    }
  }
  return found;
}

std::vector<const Gate*> GateJudge::crossed(const std::vector<cuda::Arch>& sources, int gpu,
                                            const Strings& files) const {
  std::vector<const Gate*> found;
  for (const cuda::Arch source : sources) {
    for (const Gate* gate : crossed_from(source, gpu, files)) {
      if (!has(found, gate)) found.push_back(gate);
    }
  }
  return found;
}

const config::Acceptance* GateJudge::acceptance(const Gate& gate, int gpu) const {
  if (request_.accept.empty()) return nullptr;
  return find_acceptance({rule(gate), "", "", gate.location, cuda::capability_text(gpu)}, request_.accept);
}

std::size_t GateJudge::count_unaccepted(cuda::Arch source, int gpu) const {
  std::size_t count = 0;
  for (const Gate* gate : crossed({source}, gpu))
    count += !gate->suspected && acceptance(*gate, gpu) == nullptr ? 1 : 0;
  return count;
}

}  // namespace cuship::audit
