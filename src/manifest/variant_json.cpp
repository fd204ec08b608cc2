#include "manifest/variant_json.hpp"

#include "base/redaction.hpp"

namespace cuship::manifest {
namespace {

Json stage_json(const config::Variant& variant) {
  Json items = Json::array();
  if (variant.install) items.push_back("install");
  for (const config::StagePattern& given : variant.stage) {
    Json item = {{config::stage_keys[static_cast<int>(given.origin)], redacted(given.pattern)}};
    if (!given.to.empty()) item["to"] = given.to;
    items.push_back(std::move(item));
  }
  return items;
}

Json accept_json(const config::Variant& variant) {
  Json items = Json::array();
  for (const config::Acceptance& acceptance : variant.accept) {
    Json item = {{"rule", acceptance.rule}, {"reason", redacted(acceptance.reason)}};
    if (!acceptance.gpus.empty()) item["gpus"] = acceptance.gpus;
    if (!acceptance.file.empty()) item["file"] = acceptance.file;
    items.push_back(std::move(item));
  }
  return items;
}

Json commands_json(const std::vector<Strings>& commands) {
  return json_list(commands, [](const Strings& command) { return without_secrets(command); });
}

Json extra_archive_json(const config::ExtraArchive& archive) {
  Json item = {{"name", archive.name}, {"debug-symbols", archive.debug_symbols}};
  if (!archive.files.empty()) item["files"] = archive.files;
  if (!archive.archive_name.empty()) item["archive-name"] = archive.archive_name;
  return item;
}

Json gpu_group_json(const config::GpuGroup& group) { return {{"name", group.name}, {"gpus", group.gpus}}; }

Json exclusion_json(const config::WheelBuild& build) {
  Json item = {{"python", Strings{build.python}}};
  if (!build.torch.empty()) item["torch"] = build.torch;
  return item;
}

Json cuda_json(const config::Variant& variant) {
  const bool apart = variant.bundle_runtime == config::Bundling::companion;
  Json file_archs = Json::object();
  for (const config::FileArchs& files : variant.file_archs) file_archs[files.file] = to_strings(files.archs);
  return {
      {"cuda", to_string(variant.cuda.value())},
      {"archs", to_strings(variant.archs)},
      {"file-archs", file_archs},
      {"gpus", variant.gpus},
      {"min-driver", or_null(variant.min_driver)},
      {"gates", variant.gates},
      {"dispatching", variant.dispatching},
      {"alternatives", variant.alternatives},
      {"cuda-libraries", variant.cuda_libraries},
      {"arch-variable", variant.arch_variable},
      {"arch-spelling",
       variant.arch_spelling == cuda::ArchSpelling{} ? "" : cuda::example_of(variant.arch_spelling)},
      {"force-archs", variant.force_archs ? Json(true) : Json()},
      {"cuda-flags", without_secrets(variant.cuda_flags)},
      {"compress-mode", variant.compress_mode},
      {"split",
       variant.splits_by_generation ? Json("generations") : json_list(variant.split, gpu_group_json)},
      {"bundle-runtime", apart ? Json("companion") : Json(variant.bundle_runtime != config::Bundling::none)}};
}

config::YamlNode node_of(const Json& json, const Location& location) {
  using Kind = config::YamlNode::Kind;
  config::YamlNode node{.location = location, .key_location = location};
  if (json.is_null()) return node;
  if (json.is_primitive()) {
    node.kind = Kind::scalar;
    node.text = json.is_string() ? json.get<std::string>() : json.dump();
    return node;
  }
  node.kind = json.is_object() ? Kind::map : Kind::list;
  for (const auto& [key, value] : json.items()) {
    node.children.push_back(node_of(value, location));
    if (json.is_object()) node.children.back().key = key;
  }
  return node;
}

}  // namespace

config::Variant resolved_variant(const plan::Plan& plan) {
  config::Variant variant = plan.variant;
  variant.cuda = plan.pins.cuda;
  variant.profile.reset();
  variant.archs = plan.pins.archs;
  variant.gpus = plan.pins.gpus;
  variant.compress_mode = plan.pins.compress_mode.value_or("default");
  variant.sysroot = plan.facts.has_sysroot() ? std::optional(true) : std::nullopt;
  const auto resolve = [&](std::string& request) {
    const auto python = std::ranges::find(plan.facts.pythons, request, &host::Python::request);
    if (python == plan.facts.pythons.end() || host::is_python_version(request)) return;
    // A rebuild starts in another folder, and its `host` may be another Python.
    request = request == "host" && variant.python_packages.empty() ? python->name() : to_text(python->path);
  };
  for (std::string& request : variant.pythons) resolve(request);
  for (config::WheelBuild& build : variant.excluded) resolve(build.python);
  return variant;
}

Json variant_json(const config::Variant& variant) {
  Json all = {{"name", variant.name}, {"os", to_string(variant.os)}, {"cpu", to_string(variant.cpu)}};
  if (variant.uses_cuda) all.update(cuda_json(variant));
  all.update({{"accept", accept_json(variant)},
              {"command", commands_json(variant.commands)},
              {"python", variant.pythons},
              {"torch", variant.torches},
              {"exclude", json_list(variant.excluded, exclusion_json)},
              {"cmake", without_secrets(variant.cmake)},
              {"env", without_secrets(variant.env)},
              {"targets", variant.targets},
              {"build-type", variant.build_type},
              {"preset", variant.preset},
              {"host-compiler", variant.host_compiler},
              {"memory-per-compile", or_null(variant.memory_per_compile)},
              {"stage", stage_json(variant)},
              {"components", variant.components},
              {"external", variant.external},
              {"glibc", variant.glibc ? to_string(*variant.glibc) : ""},
              {"sysroot", or_null(variant.sysroot)},
              {"before-pack", commands_json(variant.before_pack)},
              {"after-pack", commands_json(variant.after_pack)},
              {"secrets", variant.secrets},
              {"not-secret", variant.not_secret},
              {"archive-name", variant.archive_name},
              {"archives", json_list(variant.archives, extra_archive_json)},
              {"python-packages", without_secrets(variant.python_packages)},
              {"build-isolation", variant.build_isolation ? Json() : Json(false)},
              {"torch-from", without_secret(variant.torch_from)},
              {"local-version", variant.local_version.empty() && !variant.torches.empty()
                                    ? Json(false)
                                    : Json(variant.local_version)},
              {"wheel-name", variant.wheel_name},
              {"repair", variant.repair ? Json() : Json(false)},
              {"smoke", without_secrets(variant.smoke)},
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

config::Variant read_variant(const Json& json, const fs::path& file) {
  return config::read_variant(node_of(json, {to_text(file) + " (its variant)"}), file);
}

}  // namespace cuship::manifest
