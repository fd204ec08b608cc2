#include "cli/build_view.hpp"

#include <fmt/format.h>

#include <memory>

#include "audit/render/render.hpp"
#include "base/folding.hpp"
#include "cli/console.hpp"

namespace cuship::cli {
namespace {

std::string hit_rate(const char* language, const plan::CacheCounts& counts) {
  const int all = counts.hits + counts.misses + counts.uncached;
  return all == 0
             ? ""
             : fmt::format("{} {} of {} hits ({}%), ", language, counts.hits, all, counts.hits * 100 / all);
}

}  // namespace

Observer console_observer(const std::string& variant, bool verbose) {
  const auto tell = [variant](std::string_view text) { say(variant + ": " + std::string(text)); };
  Observer observer{tell,
                    [verbose](const Findings& findings) { say(verbose ? findings : folded(findings)); }};
  if (verbose) observer.tool_output = [](std::string_view line) { say(line); };
  if (terminal_width()) {
    observer.progress = [variant](std::string_view phase, double fraction, std::string_view detail) {
      show_live(fmt::format("{}: {} {}{}", variant, phase, fraction < 0 ? "" : progress_bar(fraction) + " ",
                            detail));
    };
    return observer;
  }
  observer.progress = [tell, verbose, current = std::make_shared<std::string>()](
                          std::string_view phase, double /*fraction*/, std::string_view detail) {
    if (*current != phase) tell(*current = phase);
    if (phase == "compile" && !detail.empty() && !verbose) say("  " + std::string(detail));
  };
  return observer;
}

std::vector<Strings> cache_rows(const monitor::CacheUse& use, const std::optional<plan::CachePlan>& cache) {
  constexpr std::size_t most_causes = 8;
  const std::string rates = hit_rate("CUDA", use.cuda) + hit_rate("C++", use.cpp);
  if (!cache || rates.empty()) return {};
  std::vector<Strings> rows = {
      {"cache", fmt::format("{}{} used of {}", rates, format_size(use.size), format_size(cache->size))}};
  if (use.device.reused + use.device.compiled > 0) {
    rows.push_back({"kernels", fmt::format("{} reused and {} compiled, counting each file and architecture",
                                           use.device.reused, use.device.compiled)});
  }
  const std::vector<monitor::Cause> causes = monitor::grouped_by_cause(use.recompiled);
  for (std::size_t i = 0; i < std::min(causes.size(), most_causes); ++i)
    rows.push_back({i == 0 ? "compiled" : "", causes[i].why + ": " + monitor::some_of(causes[i].files)});
  if (causes.size() > most_causes) rows.push_back({"", count_of(causes.size() - most_causes, "more cause")});
  return rows;
}

std::string outcome_text(const release::Outcome& outcome, bool verbose) {
  double total = 0;
  Strings phases;
  for (const PhaseTime& phase : outcome.phases) {
    total += phase.seconds;
    phases.push_back(phase.name + " " + format_seconds(phase.seconds));
  }
  std::vector<Strings> rows;
  if (!phases.empty()) rows.push_back({"time", format_seconds(total) + ": " + join(phases, ", ")});
  for (Strings& row : cache_rows(outcome.cache, outcome.plan.cache)) rows.push_back(std::move(row));
  if (!outcome.slowest.empty()) {
    rows.push_back({"slowest", outcome.slowest[0].file + ", " + format_seconds(outcome.slowest[0].seconds)});
  }
  if (outcome.heavy_header) rows.push_back({"header", to_string(*outcome.heavy_header)});
  for (const archive::Written& written : outcome.archives) {
    const bool is_sdist = outcome.plan.variant.is_sdist(to_text(written.path));
    rows.push_back({written.path.extension() == ".whl" ? "wheel" : (is_sdist ? "sdist" : "archive"),
                    to_text(written.path) + " (" + format_size(written.bytes) + ")"});
  }
  for (const std::string& file : outcome.attachment_files()) rows.push_back({"attached", file});
  if (const auto file = outcome.sbom_file()) rows.push_back({"bundled", to_text(*file)});
  if (const auto file = outcome.manifest_file()) rows.push_back({"manifest", to_text(*file)});
  if (outcome.shard_file) rows.push_back({"shard", to_text(*outcome.shard_file)});
  if (!phases.empty()) rows.push_back({"log", to_text(outcome.plan.workspace.log())});

  // After a failed compile, what the list would have given is beside the point.
  const bool with_audit = outcome.audit && !outcome.audit->gpus.empty() && !outcome.shard_file &&
                          outcome.failure.value_or(Failure::check) == Failure::check;
  const std::string table =
      with_audit
          ? "\n" + audit::to_plain_text(verbose ? *outcome.audit : audit::abridged(*outcome.audit)) + "\n"
          : "";
  return fmt::format("\n{}: {}\n{}{}", outcome.plan.variant.name, outcome.failure ? "failed" : "done", table,
                     columns(rows, "  "));
}

}  // namespace cuship::cli
