#include "audit/gates/gates.hpp"

#include <set>

#include "cuda/driver.hpp"

namespace cuship::audit {

int Gate::side_of(cuda::Arch arch) const {
  if (const auto exact = sides.find(arch); exact != sides.end()) return exact->second;
  int side = sides.empty() ? unreached : sides.begin()->second;
  for (const auto& [listed, its_side] : sides) {
    if (listed.number > arch.number) break;
    if (listed.suffix == cuda::Suffix::none) side = its_side;
  }
  return side;
}

bool Gate::separates(cuda::Arch source, int capability) const {
  const int built = side_of(source);
  const int own = side_of(cuda::fullest_arch(capability));
  return built != own && built != unreached && own != unreached;
}

std::vector<cuda::Arch> Gate::edges() const {
  std::vector<cuda::Arch> found;
  int before = unreached;
  for (const auto& [arch, side] : sides) {
    if (side == unreached) continue;
    if (before != unreached && side != before) found.push_back(arch);
    if (arch.suffix == cuda::Suffix::none) before = side;
  }
  return found;
}

void Comparison::add(const Comparison& other) {
  files.insert(other.files.begin(), other.files.end());
  failures.insert(other.failures.begin(), other.failures.end());
  for (const Gate& gate : other.gates) add(gate);
}

void Comparison::add(const Gate& gate) {
  const auto known = std::ranges::find_if(gates, [&](const Gate& other) {
    return other.location == gate.location && other.suspected == gate.suspected;
  });
  if (known == gates.end()) return gates.push_back(gate);
  known->reaches.insert(gate.reaches.begin(), gate.reaches.end());
}

std::vector<Gate> Gates::all() const {
  std::vector<Gate> gates = list;
  for (const auto& [substitution, comparison] : compared) {
    for (const Gate& gate : comparison.gates) {
      if (!gate.suspected && !has(gates, gate.location, &Gate::location)) gates.push_back(gate);
    }
  }
  return gates;
}

Gate threshold_gate(int value) {
  return {{},
          "__CUDA_ARCH__ >= " + std::to_string(value),
          {{cuda::Arch{0}, 0}, {cuda::Arch{(value + 9) / 10}, 1}}};
}

const std::vector<Gate>& feature_levels() {
  static const std::vector<Gate> levels = [] {
    const std::map<int, std::string> features = {{530, "FP16 arithmetic"},
                                                 {600, "FP64 atomics"},
                                                 {610, "INT8 dot products"},
                                                 {700, "tensor cores"},
                                                 {750, "INT8 tensor cores"},
                                                 {800, "BF16, TF32 and asynchronous copies"},
                                                 {890, "FP8"},
                                                 {900, "clusters and bulk copies"},
                                                 {1000, "Blackwell's instructions"},
                                                 {1200, "block-scaled FP4"}};
    std::vector<Gate> gates;
    for (const auto& [value, feature] : features) {
      gates.push_back(threshold_gate(value));
      gates.back().condition = feature;
    }
    return gates;
  }();
  return levels;
}

std::optional<Substitution> substitution_on(int gpu, const std::vector<cuda::Target>& targets) {
  const auto chosen = cuda::choose_image(targets, gpu);
  if (!chosen || targets[*chosen].source == cuda::fullest_arch(gpu)) return std::nullopt;
  return Substitution{targets[*chosen].source, gpu};
}

std::string edge_text(cuda::Arch edge) { return to_string(cuda::Arch{edge.number * 10, edge.suffix}); }

std::string edges_text(const std::vector<Gate>& gates) {
  std::set<cuda::Arch> edges;
  for (const Gate& gate : gates) {
    for (const cuda::Arch edge : gate.edges()) edges.insert(edge);
  }
  Strings values;
  for (const cuda::Arch edge : edges) values.push_back(edge_text(edge));
  return join(values, ", ");
}

}  // namespace cuship::audit
