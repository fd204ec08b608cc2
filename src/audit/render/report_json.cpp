#include "audit/render/report_json.hpp"

#include "audit/fixes.hpp"
#include "audit/suggest.hpp"
#include "cuda/gpus.hpp"

namespace cuship::audit {
namespace {

Json verdict_json(const Verdict& verdict) {
  Json row = {{"cc", cuda::capability_text(verdict.gpu)},
              {"status", to_string(verdict.status)},
              {"image", nullptr},
              {"cuda_arch", nullptr},
              {"degraded", verdict.degraded},
              {"min_driver", verdict.need.driver > 0 ? Json(verdict.need.driver) : Json(nullptr)},
              {"promised", verdict.promised},
              {"modules_without_code", verdict.modules_without_code},
              {"trap_kernels", verdict.count.traps}};
  if (verdict.image && verdict.runs()) {
    row["image"] = to_string(cuda::Target{verdict.image->kind, verdict.image->arch, verdict.image->arch});
    row["cuda_arch"] = verdict.image->source.number * 10;
  }
  return row;
}

Json image_sizes_json(const std::vector<ImageSize>& images) {
  Json rows = Json::array();
  for (const ImageSize& size : images) {
    rows.push_back({{"image", size.image},
                    {"count", size.count},
                    {"bytes", size.bytes},
                    {"unpacked_bytes", size.unpacked_bytes}});
  }
  return rows;
}

Json file_json(const FileReport& file) {
  Json gpus = Json::array();
  for (const Verdict& verdict : file.gpus) gpus.push_back(verdict_json(verdict));
  return {{"path", file.path},
          {"bytes", file.bytes},
          {"vendor", file.vendor},
          {"dispatches", file.dispatches},
          {"group", file.group.empty() ? Json(nullptr) : Json(file.group)},
          {"amd_targets", file.amd_targets},
          {"modules", file.modules},
          {"ignored_modules", file.ignored_modules},
          {"images", image_sizes_json(file.images)},
          {"gpus", gpus}};
}

Json gate_json(const Gate& gate) {
  Json row = {{"at", json_list(gate.edges(), edge_text)}, {"condition", gate.condition}};
  if (!gate.location.file.empty()) {
    row["file"] = gate.location.file;
    row["line"] = gate.location.line;
  }
  return row;
}

Json suggestion_json(const Suggestion& suggestion) {
  Strings unused;
  for (const cuda::Target& target : suggestion.unused) unused.push_back(entry_text(target));
  return {{"archs", cuda::to_strings(suggestion.archs)},
          {"native_archs", cuda::to_strings(suggestion.native_archs)},
          {"cost", compile_cost(cuda::targets_of(suggestion.archs))},
          {"unserved", cuda::capability_texts(suggestion.unserved)},
          {"degraded", cuda::capability_texts(suggestion.degraded)},
          {"unused", unused}};
}

Json floor_version_json(const std::optional<Floor>& floor) {
  return floor ? Json(to_string(floor->version)) : Json(nullptr);
}

}  // namespace

Json verdicts_json(const std::vector<Verdict>& verdicts) {
  Json rows = Json::array();
  for (const Verdict& verdict : verdicts) {
    const cuda::GpuFacts* facts = cuda::find_gpu_facts(verdict.gpu);
    Json& row = rows.emplace_back(verdict_json(verdict));
    row["family"] = facts != nullptr ? Json(facts->family) : Json(nullptr);
    row["examples"] = facts != nullptr ? Json(facts->examples) : Json(nullptr);
  }
  return rows;
}

Json report_json(const Report& report) {
  Json document = {
      {"schema", 1},
      {"name", report.name},
      {"cuda", report.cuda ? Json(to_string(*report.cuda)) : Json(nullptr)},
      {"archs", cuda::to_strings(report.archs)},
      {"driver", or_null(report.driver)},
      {"complete", report.complete},
      {"unchecked", report.unchecked_reason.empty() ? Json(nullptr) : Json(report.unchecked_reason)},
      {"gpus", verdicts_json(report.gpus)},
      {"findings", findings_json(report.findings)},
      {"files", Json::array()},
      {"images", image_sizes_json(report.images)},
      {"gates_searched", report.gates_searched},
      {"gates", Json::array()},
      {"glibc", floor_version_json(report.glibc)},
      {"glibcxx", floor_version_json(report.libstdcxx)}};
  for (const FileReport& file : report.files) document["files"].push_back(file_json(file));
  for (const Gate& gate : report.gates) document["gates"].push_back(gate_json(gate));
  if (report.suggestion) document["suggestion"] = suggestion_json(*report.suggestion);
  return document;
}

Json matrix_json(const std::vector<Report>& reports) {
  Json document = {{"schema", 1},
                   {"gpus", Json::array()},
                   {"findings", Json::array()},
                   {"files", Json::array()},
                   {"variants", Json::array()}};
  for (const Report& report : reports) {
    Json variant = report_json(report);
    variant.erase("schema");
    for (const char* key : {"gpus", "findings", "files"}) {
      for (Json row : variant[key]) {
        row["variant"] = report.name;
        document[key].push_back(std::move(row));
      }
    }
    document["variants"].push_back(std::move(variant));
  }
  return document;
}

}  // namespace cuship::audit
