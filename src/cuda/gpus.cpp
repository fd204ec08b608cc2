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
      rows.push_back(
          {parse_capability(cells.at(0)).value(), cells.at(2), cells.at(3), cells.at(1) == "exact"});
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

std::string capability_text(int capability) {
  return std::to_string(capability / 10) + "." + std::to_string(capability % 10);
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
