#include "audit/gate_judge.hpp"

#include "audit/acceptance.hpp"
#include "cuda/gpus.hpp"

namespace cuship::audit {

std::vector<const Gate*> GateJudge::crossed(const std::vector<cuda::Arch>& sources, int gpu) const {
  std::vector<const Gate*> found;
  for (const Gate& gate : uses_feature_levels() ? feature_levels() : request_.gates.list) {
    const auto separates = [&](cuda::Arch source) { return gate.separates(source, gpu); };
    if (std::any_of(sources.begin(), sources.end(), separates)) found.push_back(&gate);
  }
  return found;
}

const config::Acceptance* GateJudge::acceptance(const Gate& gate, int gpu) const {
  if (request_.accept.empty()) return nullptr;
  return find_acceptance({rule(), Severity::error, "", "", gate.location, cuda::capability_text(gpu)},
                         request_.accept);
}

std::size_t GateJudge::count_unaccepted(cuda::Arch source, int gpu) const {
  std::size_t count = 0;
  for (const Gate* gate : crossed({source}, gpu)) count += acceptance(*gate, gpu) == nullptr ? 1 : 0;
  return count;
}

}  // namespace cuship::audit
