#include "cuda/gpus.hpp"

#include "base/embedded.hpp"
#include "cuda/table.hpp"

namespace cuship::embedded {
std::vector<EmbeddedFile> gpu_table();
}

namespace cuship::cuda {

const std::vector<GpuFacts>& known_gpus() {
  static const std::vector<GpuFacts> table = [] {
    std::vector<GpuFacts> rows;
    for (const Strings& cells : table_rows(embedded::gpu_table().at(0).text)) {
      const bool has_products = cells.size() > 5;
      rows.push_back({parse_capability(cells.at(0)).value(), cells.at(4),
                      has_products ? cells[5] : "no listed product", cells.at(1) == "exact", has_products,
                      std::stoi(cells.at(2)), std::stoi(cells.at(3))});
    }
    return rows;
  }();
  return table;
}

const GpuFacts* find_gpu_facts(int capability) {
  for (const GpuFacts& facts : known_gpus()) {
    if (facts.capability == capability) return &facts;
  }
  return nullptr;
}

int first_driver_of(int capability) {
  const GpuFacts* facts = find_gpu_facts(capability);
  return facts != nullptr ? facts->first_driver : 0;
}

bool can_be_in(int capability, std::string_view cpu, Os os) {
  const GpuFacts* facts = find_gpu_facts(capability);
  if (facts == nullptr || facts->family != "Tegra") return true;
  return os == Os::linux_os && (cpu.empty() || cpu.starts_with("arm"));
}

bool is_tegra(std::string_view capability) {
  const GpuFacts* facts = find_gpu_facts(parse_capability(capability).value_or(0));
  return facts != nullptr && facts->family == "Tegra";
}

std::string generation_of(int capability) {
  const GpuFacts* facts = find_gpu_facts(capability);
  return facts != nullptr ? lower(facts->family) : "sm" + std::to_string(capability);
}

std::vector<int> gpus_of_platform(std::string_view cpu, Os os) {
  std::vector<int> gpus;
  for (const GpuFacts& facts : known_gpus()) {
    if (can_be_in(facts.capability, cpu, os) && (facts.has_products || !facts.isolated))
      gpus.push_back(facts.capability);
  }
  return gpus;
}

std::string capability_text(int capability) {
  return std::to_string(capability / 10) + "." + std::to_string(capability % 10);
}

Strings capability_texts(const std::vector<int>& capabilities) {
  Strings texts;
  std::ranges::transform(capabilities, std::back_inserter(texts), capability_text);
  return texts;
}

std::optional<int> parse_capability(std::string_view text) {
  if (text.size() < 3 || text.size() > 4 || text[text.size() - 2] != '.') return std::nullopt;
  const auto major = parse_integer(text.substr(0, text.size() - 2));
  const auto minor = parse_integer(text.substr(text.size() - 1));
  if (!major || !minor || *major < 1) return std::nullopt;
  return static_cast<int>(*major * 10 + *minor);
}

std::string describe_gpu(int capability) {
  const GpuFacts* facts = find_gpu_facts(capability);
  return capability_text(capability) +
         (facts != nullptr ? " (" + facts->family + ": " + facts->examples + ")" : "");
}

}  // namespace cuship::cuda
