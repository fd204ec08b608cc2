#include "init/learned_settings.hpp"

#include "init/build_files.hpp"
#include "init/starter.hpp"

namespace cuship::init {
namespace {

/// A library with the project's name is its product, and any programs are tests or demos.
std::string glob_for_product(const std::string& project, const std::vector<CmakeTarget>& targets) {
  for (const CmakeTarget& target : targets) {
    if (!target.is_library || lower(target.name) != lower(project)) continue;
    const std::string stem = target.file.substr(0, target.file.rfind('.'));
    return "*" + stem.substr(stem.starts_with("lib") ? 3 : 0) + ".*";
  }
  return "*";
}

/// nvcc gives the linker the folder of stubs by itself.
bool lacks_stubs(const Strings& link) {
  return (has(link, "-lcuda") || has(link, "-lnvidia-ml")) && !link.front().ends_with("nvcc") &&
         !contains(join(link, " "), "stubs");
}

}  // namespace

Setting stubs_for_linker(const Trial& trial) {
  return {"env", "LIBRARY_PATH", trial.stubs + ":${LIBRARY_PATH}"};
}

Settings learned_settings(const std::string& project, const config::Variant& variant, const Trial& trial) {
  Settings settings;
  if (variant.build_kind() == config::BuildKind::cmake && variant.stage.empty() &&
      std::ranges::none_of(trial.targets, &CmakeTarget::is_installed)) {
    const std::string built = stage_built(glob_for_product(project, trial.targets));
    settings.push_back({"stage", "", trial.has_install_rules ? "[install, " + built + "]" : built,
                        "it installs no target, so ship what it builds"});
  }
  Strings external = variant.external;
  std::ranges::copy_if(trial.external, std::back_inserter(external), [&](const std::string& library) {
    return std::ranges::none_of(variant.external, [&](const std::string& glob) {
      return glob_match(glob, replace_all(library, "*", ".1"));
    });
  });
  // auditwheel puts such libraries into a wheel.
  if (external != variant.external && variant.pythons.empty())
    settings.push_back({"external", "", config::yaml_flow(config::yaml_list(external)),
                        "it links these, so your users must have them"});
  if (!variant.uses_cuda) return settings;
  if (!trial.stubs.empty() && !variant.env.contains("LIBRARY_PATH") &&
      std::ranges::any_of(trial.links, lacks_stubs))
    settings.emplace_back(stubs_for_linker(trial)).why =
        "it links a library of the driver, whose stub is here";
  CudaLibraries libraries{.included = trial.included};
  for (const Strings& link : trial.links) {
    for (const std::string& word : link) note_link_argument(word, libraries);
  }
  std::ranges::move(library_settings(libraries, variant), std::back_inserter(settings));
  return settings;
}

}  // namespace cuship::init
