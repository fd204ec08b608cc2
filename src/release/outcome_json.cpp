#include "release/outcome_json.hpp"

#include <cmath>

#include "audit/report_json.hpp"
#include "release/variant_json.hpp"

namespace cuship::release {
namespace {

double to_milliseconds(double seconds) { return std::round(seconds * 1000) / 1000; }

Json path_or_null(const std::optional<fs::path>& path) { return path ? Json(to_text(*path)) : Json(nullptr); }

}  // namespace

Json phases_json(const std::vector<PhaseTime>& phases) {
  Json json = Json::object();
  for (const PhaseTime& phase : phases) json[phase.name] = to_milliseconds(phase.seconds);
  return json;
}

Json cache_counts_json(const CacheCounts& counts) {
  return {{"hits", counts.hits}, {"misses", counts.misses}, {"uncached", counts.uncached}};
}

Json plan_json(const plan::Plan& plan) {
  Strings reasons;
  for (const plan::Reason& reason : plan.reasons) reasons.push_back(reason.topic + ": " + reason.text);
  return {{"name", plan.variant.name},
          {"os", to_string(plan.variant.os)},
          {"cpu", to_string(plan.variant.cpu)},
          {"cuda", plan.pins.cuda ? Json(to_string(*plan.pins.cuda)) : Json(nullptr)},
          {"toolkit", plan.facts.toolkit ? Json(to_text(plan.facts.toolkit->root)) : Json(nullptr)},
          {"archs", to_strings(plan.pins.archs)},
          {"gpus", plan.pins.gpus},
          {"compress_mode", or_null(plan.pins.compress_mode)},
          {"jobs", plan.parallelism.jobs},
          {"nvcc_threads", plan.parallelism.nvcc_threads},
          {"cache_bytes", plan.cache ? Json(plan.cache->size) : Json(nullptr)},
          {"workspace", to_text(plan.workspace.root)},
          {"steps", steps_json(plan)},
          {"reasons", reasons},
          {"findings", findings_json(plan.findings)}};
}

Json outcome_json(const Outcome& outcome) {
  Json archives = Json::array();
  for (const archive::Written& written : outcome.archives) {
    archives.push_back(
        {{"path", to_text(written.path)}, {"bytes", written.bytes}, {"sha256", written.sha256}});
  }
  Json slowest = Json::array();
  for (const FileTime& time : outcome.slowest)
    slowest.push_back({{"file", time.file}, {"seconds", to_milliseconds(time.seconds)}});
  const fs::path& workspace = outcome.plan.workspace.root;
  return {{"name", outcome.plan.variant.name},
          {"ok", !outcome.failure},
          {"archives", archives},
          {"manifest", path_or_null(outcome.manifest)},
          {"sbom", path_or_null(outcome.sbom)},
          {"shard_file", path_or_null(outcome.shard_file)},
          {"cuda_cache", cache_counts_json(outcome.cache.cuda)},
          {"cpp_cache", cache_counts_json(outcome.cache.cpp)},
          {"jobs", outcome.plan.parallelism.jobs},
          {"timings", phases_json(outcome.phases)},
          {"slowest", slowest},
          {"gpus", outcome.audit ? audit::verdicts_json(outcome.audit->gpus) : Json::array()},
          {"log", workspace.empty() ? Json(nullptr) : Json(to_text(outcome.plan.workspace.log()))},
          {"findings", findings_json(outcome.findings)}};
}

}  // namespace cuship::release
