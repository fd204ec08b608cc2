#include "github/summary.hpp"

#include <fmt/format.h>

#include "audit/render/render.hpp"
#include "base/markdown.hpp"

namespace cuship::github {
namespace {

constexpr std::size_t max_rows = 50;

/// Nothing if there are no rows.
std::string escaped_table(const Strings& heads, std::vector<Strings> rows) {
  if (rows.empty()) return {};
  rows.insert(rows.begin(), heads);
  return markdown_rows(rows) + "\n";
}

std::string coverage_table(const std::optional<audit::Report>& report) {
  return report && !report->gpus.empty() ? audit::markdown_table(*report) + "\n" : "";
}

std::string size_tables(const release::Outcome& outcome) {
  std::vector<Strings> archives;
  archives.reserve(outcome.archives.size());
  for (const archive::Written& archive : outcome.archives) {
    archives.push_back({to_text(archive.path.filename()), format_size(archive.bytes), archive.sha256});
  }
  std::vector<Strings> images;
  if (outcome.audit) {
    for (const auto& image : outcome.audit->images) images.push_back({image.image, format_size(image.bytes)});
  }
  return escaped_table({"Archive", "Size", "SHA-256"}, archives) +
         escaped_table({"Device code", "Size"}, images);
}

std::string cache_table(const monitor::CacheUse& cache) {
  std::vector<Strings> rows;
  for (const auto& [language, counts] : {std::pair{"CUDA", cache.cuda}, std::pair{"C and C++", cache.cpp}}) {
    const int total = counts.hits + counts.misses + counts.uncached;
    if (total == 0) continue;
    rows.push_back({language, fmt::format("{}%", 100 * counts.hits / total), std::to_string(counts.hits),
                    std::to_string(counts.misses), std::to_string(counts.uncached)});
  }
  if (rows.empty()) return {};
  std::vector<Strings> causes;
  for (const monitor::Cause& cause : monitor::grouped_by_cause(cache.recompiled)) {
    if (causes.size() < max_rows)
      causes.push_back({cause.why, std::to_string(cause.files.size()), monitor::some_of(cause.files)});
  }
  const monitor::DeviceCounts& device = cache.device;
  return escaped_table({"Compiles", "Hit rate", "Hits", "Misses", "Not cached"}, rows) +
         (device.reused + device.compiled == 0
              ? ""
              : fmt::format("Kernels: {} reused and {} compiled, counting each file and architecture.\n\n",
                            device.reused, device.compiled)) +
         escaped_table({"Compiled because", "Files", "Which"}, causes) +
         fmt::format("The cache holds {}, of which this build used {}.\n\n", format_size(cache.size),
                     format_size(cache.footprint));
}

std::string time_tables(const release::Outcome& outcome) {
  std::vector<Strings> phases;
  phases.reserve(outcome.phases.size());
  for (const auto& phase : outcome.phases) phases.push_back({phase.name, format_seconds(phase.seconds)});
  std::vector<Strings> files;
  files.reserve(outcome.slowest.size());
  for (const auto& file : outcome.slowest) files.push_back({file.file, format_seconds(file.seconds)});
  std::vector<Strings> archs;
  for (const auto& time : monitor::slowest_archs(outcome.timeline.compiles))
    archs.push_back({time.arch, format_seconds(time.seconds)});
  return escaped_table({"Phase", "Time"}, phases) + escaped_table({"Slowest files", "Time"}, files) +
         escaped_table({"Architecture", "Time"}, archs) +
         (outcome.heavy_header ? markdown_text(to_string(*outcome.heavy_header)) + ".\n\n" : "");
}

std::string findings_table(Findings findings) {
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding& a, const Finding& b) { return a.severity > b.severity; });
  std::vector<Strings> rows;
  for (const Finding& finding : findings) {
    if (rows.size() == max_rows) break;
    rows.push_back({std::string(to_string(finding.severity)), finding.rule, to_string(finding.location),
                    finding.message, finding.fix});
  }
  const std::size_t rest = findings.size() - rows.size();
  return escaped_table({"Finding", "Rule", "Place", "Message", "Fix"}, rows) +
         (rest > 0 ? fmt::format("{} more are in the log.\n\n", rest) : "");
}

}  // namespace

std::string build_summary(const release::Outcome& outcome) {
  const plan::Plan& plan = outcome.plan;
  std::string text = "## " + markdown_text(plan.stem.empty() ? plan.variant.name : plan.stem);
  text += outcome.failure ? " failed\n\n" : outcome.shard_file ? " (one shard)\n\n" : "\n\n";
  if (plan.pins.cuda) {
    text += fmt::format("CUDA {}, for {}.\n\n", to_string(*plan.pins.cuda),
                        markdown_text(join(to_strings(plan.pins.archs), ", ")));
  }
  return text + coverage_table(outcome.audit) + findings_table(outcome.findings) + size_tables(outcome) +
         cache_table(outcome.cache) + time_tables(outcome);
}

std::string stop_summary(const Findings& findings) {
  return "## cuship stopped\n\n" + findings_table(findings);
}

Environment build_outputs(const std::vector<release::Outcome>& outcomes) {
  Strings archives;
  Strings manifests;
  plan::CacheCounts cuda;
  bool timed_out = false;
  for (const release::Outcome& outcome : outcomes) {
    timed_out |= is_time_limit(outcome.findings);
    for (const archive::Written& archive : outcome.archives) archives.push_back(to_text(archive.path));
    if (const auto file = outcome.manifest_file()) manifests.push_back(to_text(*file));
    cuda.hits += outcome.cache.cuda.hits;
    cuda.misses += outcome.cache.cuda.misses + outcome.cache.cuda.uncached;
  }
  return {{"version", outcomes.empty() ? "" : outcomes.back().plan.facts.source.version},
          {"archive", archives.empty() ? "" : archives.front()},
          {"archives", join(archives, "\n")},
          {"manifests", join(manifests, "\n")},
          {"cuda-hits", std::to_string(cuda.hits)},
          {"cuda-misses", std::to_string(cuda.misses)},
          {"timed-out", timed_out ? "true" : "false"},
          {"cache-bytes", std::to_string(outcomes.empty() ? 0 : outcomes.back().cache.size)}};
}

}  // namespace cuship::github
