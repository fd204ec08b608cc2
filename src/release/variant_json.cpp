#include "release/variant_json.hpp"

#include "release/secrets.hpp"

namespace cuship::release {
namespace {

Json variables_json(const Environment& variables) {
  Json json = Json::object();
  for (const auto& [name, value] : variables)
    json[name] = is_secret(name, value) ? std::string(withheld) : value;
  return json;
}

Json words_json(const Strings& words) {
  Json json = Json::array();
  for (const std::string& word : words) json.push_back(without_secret(word));
  return json;
}

Json stage_json(const config::Variant& variant) {
  Json items = Json::array();
  if (variant.install) items.push_back("install");
  for (const config::StageRule& rule : variant.stage) {
    Json item = {{config::stage_keys[static_cast<int>(rule.origin)], rule.pattern}};
    if (!rule.to.empty()) item["to"] = rule.to;
    items.push_back(std::move(item));
  }
  return items;
}

Json accept_json(const config::Variant& variant) {
  Json items = Json::array();
  for (const config::Acceptance& acceptance : variant.accept) {
    Json item = {{"rule", acceptance.rule}, {"reason", acceptance.reason}};
    if (!acceptance.gpus.empty()) item["gpus"] = acceptance.gpus;
    if (!acceptance.file.empty()) item["file"] = acceptance.file;
    items.push_back(std::move(item));
  }
  return items;
}

Json cuda_json(const plan::Plan& plan) {
  const config::Variant& variant = plan.variant;
  const bool apart = variant.bundle_runtime == config::Bundling::companion;
  return {
      {"cuda", to_string(plan.pins.cuda.value())},
      {"archs", to_strings(plan.pins.archs)},
      {"gpus", plan.pins.gpus},
      {"min-driver", or_null(variant.min_driver)},
      {"gates", variant.gates},
      {"cuda-libraries", variant.cuda_libraries},
      {"arch-variable", variant.arch_variable},
      {"force-archs", variant.force_archs ? Json(true) : Json()},
      {"cuda-flags", words_json(variant.cuda_flags)},
      {"compress-mode", plan.pins.compress_mode.value_or("default")},
      {"bundle-runtime", apart ? Json("companion") : Json(variant.bundle_runtime != config::Bundling::none)}};
}

}  // namespace

Json resolved_variant_json(const plan::Plan& plan) {
  const config::Variant& variant = plan.variant;
  Json all = {{"name", variant.name}, {"os", to_string(variant.os)}, {"cpu", to_string(variant.cpu)}};
  if (variant.uses_cuda) all.update(cuda_json(plan));
  Json commands = Json::array();
  for (const Strings& command : variant.commands) commands.push_back(words_json(command));
  all.update({{"accept", accept_json(variant)},
              {"command", commands},
              {"cmake", variables_json(variant.cmake)},
              {"env", variables_json(variant.env)},
              {"targets", variant.targets},
              {"build-type", variant.build_type},
              {"preset", variant.preset},
              {"host-compiler", variant.host_compiler},
              {"memory-per-compile", or_null(variant.memory_per_compile)},
              {"stage", stage_json(variant)},
              {"components", variant.components},
              {"external", variant.external},
              {"glibc", variant.glibc ? to_string(*variant.glibc) : ""},
              {"smoke", words_json(variant.smoke)},
              {"formats", variant.formats},
              {"prefix", variant.prefix},
              {"effort", variant.effort},
              {"links", variant.flatten_links ? "flatten" : "keep"},
              {"link-duplicates", variant.link_duplicates},
              {"max-size", or_null(variant.max_size)}});
  Json given = Json::object();
  for (const auto& [key, value] : all.items()) {
    if (!value.empty() && value != Json("")) given[key] = value;
  }
  return given;
}

Json steps_json(const plan::Plan& plan) {
  Json steps = Json::array();
  for (const plan::Step& step : plan.steps)
    steps.push_back({{"name", step.name}, {"argv", words_json(step.argv)}});
  return steps;
}

}  // namespace cuship::release
