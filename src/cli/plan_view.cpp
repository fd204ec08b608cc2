#include "cli/plan_view.hpp"

#include <utility>

#include "base/columns.hpp"
#include "base/redaction.hpp"
#include "cuda/gpus.hpp"
#include "plan/outputs.hpp"
#include "plan/spelling.hpp"

namespace cuship::cli {
namespace {

/// Adds a row for each line, with `topic` before the first.
void add_plan_rows(std::vector<Strings>& rows, std::string topic, const Strings& lines) {
  for (const std::string& line : lines) rows.push_back({std::exchange(topic, ""), line});
}

Strings variable_lines(const Environment& variables, Os os, const std::string& lead = "") {
  Strings lines;
  for (const auto& [name, value] : without_secrets(variables))
    lines.push_back(lead + name + "=" + plan::line_for(os, {value}));
  return lines;
}

void add_step_rows(std::vector<Strings>& rows, const plan::Step& step, Os os) {
  rows.push_back({step.name, "$ " + plan::line_for(os, without_secrets(step.argv))});
  add_plan_rows(rows, "", variable_lines(step.env, os, step.clean_env ? "  with only " : "  with "));
}

Json planned_steps_json(const std::vector<plan::Step>& steps) {
  Json rows = Json::array();
  for (const plan::Step& step : steps) {
    rows.push_back({{"name", step.name},
                    {"argv", without_secrets(step.argv)},
                    {"folder", to_text(step.folder)},
                    {"env", without_secrets(step.env)},
                    {"clean_env", step.clean_env}});
    if (step.python) rows.back()["python"] = step.python->name();
    if (step.python && !step.python->torch_request.empty()) rows.back()["torch"] = step.python->torch_request;
  }
  return rows;
}

Json artifact_json(const plan::Artifact& artifact) {
  Json rules = Json::array();
  if (!artifact.install.empty()) rules.push_back("install");
  for (const config::StagePattern& item : artifact.stage_patterns)
    rules.push_back(
        {{config::stage_keys[static_cast<int>(item.origin)], redacted(item.pattern)}, {"to", item.to}});
  Strings files;
  for (const fs::path& file : artifact.files) files.push_back(to_text(file));
  return {{"name", artifact.name},
          {"kind", to_string(artifact.kind)},
          {"part", artifact.is_part() ? Json{{"name", artifact.part.name},
                                             {"gpus", cuda::capability_texts(artifact.part.gpus)}}
                                      : Json()},
          {"folder", to_text(artifact.stage)},
          {"stage", rules},
          {"takes", artifact.takes},
          {"debug_symbols", artifact.debug_symbols},
          {"bundles_runtime", artifact.bundles_for.has_value()},
          {"hooks", planned_steps_json(artifact.hooks)},
          {"files", files}};
}

/// What a build leaves in the output folder for its users.
std::vector<plan::Output> released_files(const plan::Plan& plan) {
  std::vector<plan::Output> files = plan::outputs_of(plan);
  std::erase_if(files, [&](const plan::Output& file) {
    return has(Strings{"lock", "workspace", "measurements", "cache", "libraries"}, file.kind);
  });
  return files;
}

}  // namespace

std::string plans_table(const std::vector<plan::Plan>& plans) {
  std::vector<Strings> rows = {{"Variant", "System", "CUDA", "Architectures"}};
  for (const plan::Plan& plan : plans) {
    const config::Variant& variant = plan.variant;
    const std::string release = plan.pins.cuda ? to_string(plan.pins.cuda->release()) : "host";
    rows.push_back({variant.name,
                    std::string(to_string(variant.os)) + " " + std::string(to_string(variant.cpu)),
                    variant.uses_cuda ? release + (plan.facts.toolkit ? "" : ", not here") : "none",
                    join(to_strings(plan.pins.archs), ";")});
  }
  return columns(rows);
}

std::string plan_text(const plan::Plan& plan, bool verbose) {
  constexpr std::size_t most_files = 6;
  const Os os = plan.variant.os;
  std::vector<Strings> rows;
  for (const auto& [topic, text, decision] : plan.reasons) {
    add_plan_rows(rows, topic,
                  decision.size() > 20 ? Strings{decision, text}
                                       : Strings{decision.empty() ? text : decision + ": " + text});
  }
  if (!plan.pins.gpus.empty()) rows.push_back({"promise", join(plan.pins.gpus, ", ")});
  Strings files;
  for (const plan::Output& output : verbose ? plan::outputs_of(plan) : released_files(plan))
    files.push_back(to_text(output.path) + " (" + std::string(output.kind) +
                    (output.optional ? ", if needed)" : ")"));
  if (!verbose && files.size() > most_files + 1) {
    files[most_files] = "and " + count_of(files.size() - most_files, "more file");
    files.resize(most_files + 1);
  }
  add_plan_rows(rows, "writes", files);
  if (!verbose) return plan.variant.name + "\n" + columns(rows, "  ");
  add_plan_rows(rows, "env", variable_lines(plan.env, os));
  Strings unset = plan.unset;
  std::erase_if(unset, [&](const std::string& name) { return plan.env.contains(name); });
  if (!unset.empty()) rows.push_back({"unset", join(unset, " ")});
  for (const plan::Step& step : plan::steps_of(plan, plan.parallelism.jobs)) add_step_rows(rows, step, os);
  for (const plan::Step& hook : plan.artifacts.front().hooks) add_step_rows(rows, hook, os);
  return plan.variant.name + "\n" + columns(rows, "  ");
}

Json plan_json(const plan::Plan& plan) {
  Strings reasons;
  for (const plan::Reason& reason : plan.reasons)
    reasons.push_back(reason.topic + ": " + redacted(reason.text));
  Json artifacts = Json::array();
  for (const plan::Artifact& artifact : plan.artifacts) artifacts.push_back(artifact_json(artifact));
  Json writes = Json::array();
  for (const plan::Output& output : plan::outputs_of(plan))
    writes.push_back({{"path", to_text(output.path)}, {"kind", output.kind}, {"optional", output.optional}});
  return {{"name", plan.variant.name},
          {"os", to_string(plan.variant.os)},
          {"cpu", to_string(plan.variant.cpu)},
          {"build_kind", to_string(plan.variant.build_kind())},
          {"cuda", plan.pins.cuda ? Json(to_string(*plan.pins.cuda)) : Json(nullptr)},
          {"toolkit", plan.facts.toolkit ? Json(to_text(plan.facts.toolkit->root)) : Json(nullptr)},
          {"archs", to_strings(plan.pins.archs)},
          {"gpus", plan.pins.gpus},
          {"compress_mode", or_null(plan.pins.compress_mode)},
          {"jobs", plan.parallelism.jobs},
          {"nvcc_threads", plan.parallelism.nvcc_threads},
          {"cache_bytes", plan.cache ? Json(plan.cache->size) : Json(nullptr)},
          {"workspace", to_text(plan.workspace.root)},
          {"env", without_secrets(plan.env)},
          {"unset", plan.unset},
          {"steps", planned_steps_json(plan::steps_of(plan, plan.parallelism.jobs))},
          {"artifacts", artifacts},
          {"writes", writes},
          {"reasons", reasons},
          {"findings", findings_json(plan.findings)}};
}

}  // namespace cuship::cli
