#include "audit/render/table.hpp"

#include <fmt/format.h>

#include "audit/fixes.hpp"
#include "audit/suggest.hpp"
#include "cuda/gpus.hpp"
#include "cuda/toolkits.hpp"

namespace cuship::audit {
namespace {

std::string capability_list(const std::vector<int>& gpus) { return join(cuda::capability_texts(gpus), ", "); }

bool is_folded_row(const Report& report, const Verdict& verdict) {
  return report.is_abridged && !verdict.promised && !verdict.image;
}

}  // namespace

std::string driver_cell(int driver) {
  if (driver == 0) return "-";
  return cuda::driver_text(driver) + (cuda::is_beyond_known_drivers(driver) ? "" : "+");
}

std::string verdict_text(const Verdict& verdict, const Report& report) {
  if (verdict.status == Status::unknown) return report.unchecked_reason.empty() ? "unknown" : "unchecked";
  if (verdict.status == Status::none && verdict.count.traps > 0) return "only traps";
  if (verdict.status == Status::none) return verdict.image ? "driver too old" : "cannot run";
  return std::string(verdict.status == Status::native ? "native" : "JIT") +
         (verdict.degraded ? ", degraded" : "") + (report.unchecked_reason.empty() ? "" : ", unchecked");
}

std::vector<Strings> gpu_rows(const Report& report) {
  const auto is_promised = [](const Verdict& verdict) { return verdict.promised; };
  const bool mixed = std::any_of(report.gpus.begin(), report.gpus.end(), is_promised) &&
                     !std::all_of(report.gpus.begin(), report.gpus.end(), is_promised);
  std::vector<Strings> rows = {{"GPU", "Family", "Examples", "Verdict", "Image", "Driver"}};
  if (mixed) rows.back().emplace_back("Promised");
  for (const Verdict& verdict : report.gpus) {
    if (is_minor_row(verdict) || is_folded_row(report, verdict)) continue;
    const cuda::GpuFacts* facts = cuda::find_gpu_facts(verdict.gpu);
    rows.push_back({cuda::capability_text(verdict.gpu), facts != nullptr ? facts->family : "unknown",
                    facts != nullptr ? facts->examples : "-", verdict_text(verdict, report),
                    verdict.image ? to_string(*verdict.image) : "-", driver_cell(verdict.need.driver)});
    if (mixed) rows.back().emplace_back(verdict.promised ? "yes" : "");
  }
  return rows;
}

Strings table_notes(const Report& report) {
  Strings lines;
  for (const auto& [status, lead] :
       {std::pair(Status::unknown, "Unknown on "), std::pair(Status::none, "No code for ")}) {
    std::vector<int> gpus;
    for (const Verdict& verdict : report.gpus) {
      if (verdict.status == status && !is_minor_row(verdict) && is_folded_row(report, verdict))
        gpus.push_back(verdict.gpu);
    }
    if (!gpus.empty())
      lines.push_back(lead + capability_list(gpus) +
                      (status == Status::unknown ? "; the findings say why." : "."));
  }
  if (!report.unchecked_reason.empty()) {
    lines.push_back(
        "Unchecked: this is the list that was asked for. The project may change it or have gates, and was "
        "not configured, since " +
        report.unchecked_reason + ".");
  }
  return lines;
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
    if (!suggestion.native_archs.empty() && suggestion.native_archs != suggestion.archs)
      lines.push_back("With native code, for no JIT at first use: " +
                      join(cuda::to_strings(suggestion.native_archs), ";"));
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
