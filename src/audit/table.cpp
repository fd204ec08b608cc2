#include "audit/table.hpp"

#include <fmt/core.h>

#include "audit/fixes.hpp"
#include "audit/suggest.hpp"
#include "cuda/gpus.hpp"

namespace cuship::audit {
namespace {

std::string capability_list(const std::vector<int>& gpus) {
  Strings names;
  for (const int gpu : gpus) names.push_back(cuda::capability_text(gpu));
  return join(names, ", ");
}

}  // namespace

std::string verdict_text(const Verdict& verdict) {
  if (verdict.status == Status::none) return verdict.image ? "driver too old" : "cannot run";
  return std::string(verdict.status == Status::native ? "native" : "JIT") +
         (verdict.degraded ? ", degraded" : "");
}

bool is_minor_row(const Verdict& verdict) {
  const cuda::GpuFacts* facts = cuda::find_gpu_facts(verdict.gpu);
  if (verdict.promised || facts == nullptr) return false;
  if (verdict.gpu < 50) return !verdict.image;
  const bool has_own_code = verdict.image && verdict.image->arch.number == verdict.gpu;
  return (facts->isolated || facts->examples == "no listed product") && !has_own_code;
}

std::vector<Strings> gpu_rows(const Report& report) {
  const auto is_promised = [](const Verdict& verdict) { return verdict.promised; };
  const bool mixed = std::any_of(report.gpus.begin(), report.gpus.end(), is_promised) &&
                     !std::all_of(report.gpus.begin(), report.gpus.end(), is_promised);
  std::vector<Strings> rows = {{"GPU", "Family", "Examples", "Verdict", "Image", "Driver"}};
  if (mixed) rows.back().emplace_back("Promised");
  for (const Verdict& verdict : report.gpus) {
    if (is_minor_row(verdict)) continue;
    const cuda::GpuFacts* facts = cuda::find_gpu_facts(verdict.gpu);
    rows.push_back({cuda::capability_text(verdict.gpu), facts != nullptr ? facts->family : "unknown",
                    facts != nullptr ? facts->examples : "-", verdict_text(verdict),
                    verdict.image ? to_string(*verdict.image) : "-",
                    verdict.need.driver > 0 ? fmt::format("{}+", verdict.need.driver) : "-"});
    if (mixed) rows.back().emplace_back(verdict.promised ? "yes" : "");
  }
  return rows;
}

std::vector<Strings> size_rows(const Report& report) {
  if (report.images.empty()) return {};
  std::uint64_t total = 0;
  for (const ImageSize& size : report.images) total += size.bytes;
  std::vector<Strings> rows = {{"Image", "Count", "Stored", "Share", "Unpacked"}};
  for (const ImageSize& size : report.images) {
    const double share =
        100.0 * static_cast<double>(size.bytes) / static_cast<double>(std::max<std::uint64_t>(total, 1));
    rows.push_back({size.image, std::to_string(size.count), format_size(size.bytes),
                    fmt::format("{:.0f}%", share), format_size(size.unpacked_bytes)});
  }
  return rows;
}

std::string gates_summary(const Report& report) {
  const auto found =
      static_cast<std::size_t>(std::count_if(report.gates.begin(), report.gates.end(),
                                             [](const Gate& gate) { return !gate.location.file.empty(); }));
  if (report.gates.empty()) {
    return report.gates_searched
               ? "No gates were found in the source."
               : "Gates were not looked for in the source; \"degraded\" goes by CUDA's own feature levels.";
  }
  std::string origin = found > 0 ? count_of(found, "place") + " in the source" : "as declared";
  if (found > 0 && found < report.gates.size()) origin += ", and those declared";
  if (found == 0 && !report.gates_searched) origin += "; the source was not searched";
  return fmt::format("Code changes at __CUDA_ARCH__ {} ({}).", edges_text(report.gates), origin);
}

std::string settings_summary(const Report& report) {
  Strings parts;
  if (report.cuda) parts.push_back("CUDA " + to_string(*report.cuda));
  if (!report.archs.empty()) parts.push_back(join(cuda::to_strings(report.archs), ";"));
  if (report.driver) parts.push_back(fmt::format("driver {}", *report.driver));
  return join(parts, ", ");
}

Strings suggestion_lines(const Report& report) {
  if (!report.suggestion) return {};
  const Suggestion& suggestion = *report.suggestion;
  Strings lines;
  if (!suggestion.archs.empty()) {
    lines.push_back("Suggested list: " + join(cuda::to_strings(suggestion.archs), ";"));
    const int now = compile_cost(cuda::targets_of(report.archs));
    const int then = compile_cost(cuda::targets_of(suggestion.archs));
    if (now > 0 && then != now)
      lines.push_back(
          fmt::format("It takes about {}% of the present list's time to compile.", 100 * then / now));
  }
  if (!suggestion.unserved.empty()) {
    lines.push_back("No list serves " + capability_list(suggestion.unserved) +
                    " with this toolkit and driver.");
  }
  if (!suggestion.degraded.empty()) {
    lines.push_back("With this toolkit and driver, every list leaves " +
                    capability_list(suggestion.degraded) + " degraded.");
  }
  Strings unused;
  for (const cuda::Target& target : suggestion.unused) unused.push_back(entry_text(target));
  if (!unused.empty()) lines.push_back("In the present list, none of these GPUs runs: " + join(unused, ", "));
  return lines;
}

}  // namespace cuship::audit
