#include "cli/build_view.hpp"

#include <fmt/format.h>

#include "audit/render/render.hpp"
#include "base/columns.hpp"

namespace cuship::cli {
namespace {

using Rows = std::vector<Strings>;

/// How many files, architectures or causes the short summary names.
constexpr std::size_t most_named = 3;

void add_hit_rate(const char* language, const plan::CacheCounts& counts, Strings& parts) {
  const int all = counts.hits + counts.misses + counts.uncached;
  if (all > 0) parts.push_back(fmt::format("{} {} of {} hits", language, counts.hits, all));
}

std::uint64_t device_bytes_in(const archive::Entry& member, const audit::Report& report) {
  const auto file = std::ranges::find_if(report.files, [&](const audit::FileReport& one) {
    return one.bytes == member.size && one.path.ends_with(member.name.substr(member.name.rfind('/') + 1));
  });
  std::uint64_t bytes = 0;
  if (file == report.files.end()) return bytes;
  for (const audit::ImageSize& image : file->images) bytes += image.bytes;
  return bytes;
}

/// "1.2 MB unpacked, 7.6 kB of it device code: libk.so 58%, libcudart.so.13 42%"
std::string contents_of(const manifest::Archive& archive, const audit::Report& report) {
  std::vector<archive::Entry> files;
  std::uint64_t total = 0;
  std::uint64_t device_code = 0;
  for (const archive::HashedEntry& member : archive.files) {
    if (member.entry.type != archive::EntryType::file) continue;
    files.push_back(member.entry);
    total += member.entry.size;
    device_code += archive.part.empty() ? device_bytes_in(member.entry, report) : 0;
  }
  if (total == 0) return {};
  std::ranges::stable_sort(files, std::greater{}, &archive::Entry::size);
  Strings shares;
  for (const archive::Entry& file : files) {
    shares.push_back(fmt::format("{} {:.0f}%", file.name.substr(file.name.rfind('/') + 1),
                                 100 * static_cast<double>(file.size) / static_cast<double>(total)));
  }
  return fmt::format("{} unpacked{}: {}", format_size(total),
                     device_code > 0 ? ", " + format_size(device_code) + " of it device code" : "",
                     first_few(shares, most_named));
}

void add_file_rows(const release::Outcome& outcome, bool verbose, Rows& rows) {
  Strings shown;
  for (const archive::Written& written : outcome.archives) {
    const bool is_sdist = outcome.plan.variant.is_sdist(to_text(written.path));
    rows.push_back({written.path.extension() == ".whl" ? "wheel" : (is_sdist ? "sdist" : "archive"),
                    to_text(written.path) + " (" + format_size(written.bytes) + ")"});
    const manifest::Manifest& manifest = outcome.manifest.value();
    const auto archive =
        std::ranges::find(manifest.archives, to_text(written.path.filename()), &manifest::Archive::name);
    const std::string contents =
        archive == manifest.archives.end() ? "" : contents_of(*archive, manifest.coverage);
    if (contents.empty() || has(shown, contents) || (!verbose && shown.size() == most_named)) continue;
    rows.push_back({"", shown.emplace_back(contents)});
  }
  for (const std::string& file : outcome.attachment_files()) rows.push_back({"attached", file});
  if (const auto file = outcome.sbom_file(); file && verbose) rows.push_back({"bundled", to_text(*file)});
  if (const auto file = outcome.manifest_file()) rows.push_back({"manifest", to_text(*file)});
  if (outcome.shard_file) rows.push_back({"shard", to_text(*outcome.shard_file)});
}

void add_gpu_rows(const audit::Report& report, Rows& rows) {
  const char* topic = "GPUs";
  for (const std::string& line : audit::coverage_lines(report))
    rows.push_back({std::exchange(topic, ""), line});
  if (const std::string floors = audit::floors_text(report); !floors.empty())
    rows.push_back({"needs", floors});
}

void add_time_rows(const release::Outcome& outcome, bool verbose, Rows& rows) {
  if (outcome.phases.empty()) return;
  double total = 0;
  for (const PhaseTime& phase : outcome.phases) total += phase.seconds;
  Strings phases;
  for (const PhaseTime& phase : outcome.phases) {
    if (verbose || phase.seconds >= total / 20)
      phases.push_back(phase.name + " " + format_seconds(phase.seconds));
  }
  rows.push_back({"time", format_seconds(total) + ": " + join(phases, ", ")});
  Strings files;
  for (const monitor::FileTime& time : outcome.slowest) {
    if (verbose || files.size() < most_named) files.push_back(time.file + " " + format_seconds(time.seconds));
  }
  if (!files.empty()) rows.push_back({"slowest", join(files, ", ")});
  Strings archs;
  for (const monitor::ArchTime& time : monitor::slowest_archs(outcome.timeline.compiles)) {
    if (verbose || archs.size() < most_named)
      archs.push_back("sm_" + time.arch + " " + format_seconds(time.seconds));
  }
  if (!archs.empty()) rows.push_back({"", join(archs, ", ")});
  if (outcome.heavy_header) rows.push_back({"header", to_string(*outcome.heavy_header)});
}

}  // namespace

Rows cache_rows(const monitor::CacheUse& use, const std::optional<plan::CachePlan>& cache, bool verbose) {
  const std::size_t most_causes = verbose ? 8 : most_named;
  Strings parts;
  add_hit_rate("CUDA", use.cuda, parts);
  add_hit_rate("C++", use.cpp, parts);
  if (!cache || parts.empty()) return {};
  if (const int kernels = use.device.reused + use.device.compiled; kernels > 0)
    parts.push_back(fmt::format("kernels {} of {} reused", use.device.reused, kernels));
  if (verbose) parts.push_back(fmt::format("{} used of {}", format_size(use.size), format_size(cache->size)));
  Rows rows = {{"cache", join(parts, ", ")}};
  const std::vector<monitor::Cause> causes = monitor::grouped_by_cause(use.recompiled);
  for (std::size_t i = 0; i < std::min(causes.size(), most_causes); ++i)
    rows.push_back({i == 0 ? "compiled" : "", causes[i].why + ": " + monitor::some_of(causes[i].files)});
  if (causes.size() > most_causes) rows.push_back({"", count_of(causes.size() - most_causes, "more cause")});
  return rows;
}

std::string outcome_text(const release::Outcome& outcome, bool verbose) {
  // After a failed compile, what the list would have given is beside the point.
  const bool with_audit = outcome.audit && !outcome.audit->gpus.empty() && !outcome.shard_file &&
                          outcome.failure.value_or(Failure::check) == Failure::check;
  Rows rows;
  add_file_rows(outcome, verbose, rows);
  if (with_audit && !verbose) add_gpu_rows(*outcome.audit, rows);
  if (verbose || !outcome.failure || is_time_limit(outcome.findings)) {
    add_time_rows(outcome, verbose, rows);
    std::ranges::move(cache_rows(outcome.cache, outcome.plan.cache, verbose), std::back_inserter(rows));
  }
  const std::string log = to_text(outcome.plan.workspace.log());
  const bool names_log = std::ranges::any_of(
      outcome.findings, [&](const Finding& finding) { return contains(finding.fix, log); });
  if (!outcome.phases.empty() && (verbose || (outcome.failure && !names_log))) rows.push_back({"log", log});
  const std::string text = fmt::format(
      "{}: {}\n{}{}", outcome.plan.variant.name, outcome.failure ? "failed" : "done",
      with_audit && verbose ? "\n" + audit::to_plain_text(*outcome.audit) + "\n" : "", columns(rows, "  "));
  return std::string(trim(text));
}

}  // namespace cuship::cli
