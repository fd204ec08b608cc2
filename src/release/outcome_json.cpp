#include "release/outcome_json.hpp"

#include <cmath>

#include "audit/render/report_json.hpp"
#include "base/redaction.hpp"

namespace cuship::release {
namespace {

double rounded_to_milliseconds(double seconds) { return std::round(seconds * 1000) / 1000; }

Json path_or_null(const std::optional<fs::path>& path) { return path ? Json(to_text(*path)) : Json(nullptr); }

}  // namespace

Json outcome_json(const Outcome& outcome) {
  Json archives = Json::array();
  for (const archive::Written& written : outcome.archives) {
    archives.push_back(
        {{"path", to_text(written.path)}, {"bytes", written.bytes}, {"sha256", written.sha256}});
  }
  Json slowest = Json::array();
  for (const monitor::FileTime& time : outcome.slowest)
    slowest.push_back({{"file", time.file}, {"seconds", rounded_to_milliseconds(time.seconds)}});
  const auto arch_time = [](const monitor::ArchTime& time) {
    return Json{{"arch", time.arch}, {"seconds", rounded_to_milliseconds(time.seconds)}};
  };
  const fs::path& workspace = outcome.plan.workspace.root;
  Json json = {{"name", outcome.plan.variant.name},
               {"ok", !outcome.failure},
               {"archives", archives},
               {"attachments", outcome.attachment_files()},
               {"manifest", path_or_null(outcome.manifest_file())},
               {"sbom", path_or_null(outcome.sbom_file())},
               {"shard_file", path_or_null(outcome.shard_file)},
               {"jobs", outcome.jobs},
               {"timings", manifest::timings_json(outcome.phases)},
               {"slowest", slowest},
               {"slowest_archs", json_list(monitor::slowest_archs(outcome.timeline.compiles), arch_time)},
               {"gpus", outcome.audit ? audit::verdicts_json(outcome.audit->gpus) : Json::array()},
               {"log", workspace.empty() ? Json(nullptr) : Json(to_text(outcome.plan.workspace.log()))},
               {"findings", findings_json(outcome.findings)}};
  if (const auto& header = outcome.heavy_header) {
    json["heavy_header"] = {{"name", header->name},
                            {"files", header->files},
                            {"share", header->share},
                            {"seconds", rounded_to_milliseconds(header->seconds)}};
  }
  json.update(cache_use_json(outcome.cache));
  return json;
}

Json cache_use_json(const monitor::CacheUse& use) {
  const auto item = [](const monitor::Recompiled& compile) {
    return Json{{"file", compile.file}, {"why", redacted(compile.why)}};
  };
  return {{"cuda_cache", manifest::cache_counts_json(use.cuda)},
          {"cpp_cache", manifest::cache_counts_json(use.cpp)},
          {"device_cache", {{"reused", use.device.reused}, {"compiled", use.device.compiled}}},
          {"recompiled", json_list(use.recompiled, item)}};
}

}  // namespace cuship::release
