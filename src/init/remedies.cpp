#include "init/remedies.hpp"

#include <fmt/format.h>

#include "cuda/libraries.hpp"
#include "init/build_files.hpp"
#include "init/list_remedies.hpp"
#include "init/starter.hpp"

namespace cuship::init {
namespace {

using Remedies = std::vector<Remedy>;

bool is_on(const config::CacheEntry& option) {
  return has(Strings{"on", "1", "true", "yes", "y", "enabled"}, lower(option.value));
}

bool is_own_switch(const config::CacheEntry& option) {
  return option.type == "BOOL" && !option.name.starts_with("CMAKE_");
}

Setting turned(const config::Variant& variant, const config::CacheEntry& option, bool on) {
  const Strings values =
      option.choices.size() == 2 && !variant.commands.empty() ? option.choices : Strings{"ON", "OFF"};
  return option_setting(variant.commands, option.name, values[on ? 0 : 1]);
}

Setting stubs_for_linker(const Trial& trial) { return {"env", "LIBRARY_PATH", trial.stubs}; }

void add_cuda_switches(const ProjectTraits& traits, const config::Variant& variant, const Trial& trial,
                       Remedies& to) {
  for (const auto& [name, value] : traits.cuda_switch)
    to.push_back({{option_setting(variant.commands, name, value)}});
  Remedies unlikely;
  for (const config::CacheEntry& option : trial.options) {
    if (option.name.starts_with("CMAKE_")) continue;
    for (const std::string& choice : option.choices) {
      if (lower(choice) == "cuda" && choice != option.value)
        to.push_back({{option_setting(variant.commands, option.name, choice)}});
    }
    if (option.type == "PATH" && glob_match("--with-cuda*", option.name))
      (option.name == "--with-cuda" ? to : unlikely)
          .push_back({{option_setting(variant.commands, option.name, "${CUDA_HOME}")}});
    if (option.type != "BOOL") continue;
    for (const char* subject : switch_subjects) {
      if (const auto on = switches_on(option.name, subject)) {
        if (*on != is_on(option)) to.push_back({{turned(variant, option, *on)}});
      } else if (!is_on(option) && contains(lower(option.name + " " + option.help), subject)) {
        unlikely.push_back({{turned(variant, option, true)}});
      }
    }
  }
  for (const std::string& goal : traits.cuda_goals) unlikely.push_back({{{"command", make_tool, goal}}});
  for (const Remedy& remedy : trial.result == Trial::Result::no_cuda ? unlikely : Remedies{})
    to.push_back({remedy.settings, true});
}

/// Turns off each switch that is on, and whose name has one of `words`.
void add_turned_off(const Strings& words, const config::Variant& variant, const Trial& trial, Remedies& to) {
  Remedy remedy;
  for (const config::CacheEntry& option : trial.options) {
    const Strings parts = split(lower(option.name), "_-");
    const auto has_one_of = [&](const Strings& some) {
      return std::ranges::find_first_of(parts, some) != parts.end();
    };
    if (is_own_switch(option) && is_on(option) && has_one_of(words) && !has_one_of({"no", "disable", "skip"}))
      remedy.settings.push_back(turned(variant, option, false));
  }
  if (!remedy.settings.empty()) to.push_back(remedy);
}

/// A machine without a driver has only the toolkit's stubs of its libraries, and projects seldom look there.
void add_driver_stubs(const ProjectTraits& traits, const config::Variant& variant, const Trial& trial,
                      Remedies& to) {
  if (trial.stubs.empty()) return;
  Remedy remedy;
  for (const config::CacheEntry& option : trial.options) {
    if (option.value.ends_with("-NOTFOUND") && traits.driver_variables.contains(option.name))
      remedy.settings.push_back(
          {"cmake", option.name, trial.stubs + "/" + traits.driver_variables.at(option.name)});
  }
  if (!remedy.settings.empty()) to.push_back(remedy);
  const std::string message = lower(trial.problem.message);
  if (!variant.env.contains("LIBRARY_PATH") && contains(message, "lib") &&
      (contains(message, "cuda") || contains(message, "nvidia-ml")))
    to.push_back({{stubs_for_linker(trial)}});
}

void add_older_toolkits(const config::Variant& variant, const Trial& trial, Remedies& to) {
  // A variant that has its toolkit in its name has been given that one on purpose.
  if (!variant.cuda || contains(variant.name, to_string(*variant.cuda))) return;
  for (const Version& version : trial.toolkits) {
    if (version < variant.cuda->release() && (!trial.removal || version <= trial.removal->last))
      to.push_back({{{"cuda", "", '"' + to_string(version) + '"'}}, !trial.removal});
  }
}

/// A project looks for NCCL and cuDNN apart from the toolkit, and is led there only if the variant names
/// them.
void add_separate_libraries(const config::Variant& variant, const Trial& trial, Remedies& to) {
  Strings names = variant.cuda_libraries;
  for (const std::string& name : cuda::library_names()) {
    if (cuda::is_separate_library(name) && !has(names, name) && contains(lower(trial.problem.message), name))
      names.push_back(name);
  }
  if (names != variant.cuda_libraries)
    to.push_back({{{"cuda-libraries", "", config::yaml_flow(config::yaml_list(names))}}});
}

void add_remedies_for_error(const ProjectTraits& traits, const config::Variant& variant, const Trial& trial,
                            Remedies& to) {
  const Strings words = words_in(trial.problem.message);
  for (const std::string& name : traits.settable) {
    if (traits.has_cuda_choice && has(words, name) && !cuda::names_arch_list(name) &&
        !variant.cmake_value(name))
      to.push_back({{{"cmake", name, "cuda"}}, true});
  }
  const bool about_list = std::ranges::any_of(words, [](const std::string& word) {
    return cuda::names_arch_list(word) || contains(lower(word), "architecture");
  });
  if (about_list) std::ranges::move(list_remedies(traits, variant, trial), std::back_inserter(to));
  if (variant.uses_cuda) {
    add_separate_libraries(variant, trial, to);
    add_driver_stubs(traits, variant, trial, to);
    add_cuda_switches(traits, variant, trial, to);
  }
  // Tests, examples and documentation often need packages that the product does not.
  add_turned_off({"test", "tests", "testing", "unittests", "example", "examples", "sample", "samples", "doc",
                  "docs", "documentation", "benchmark", "benchmarks"},
                 variant, trial, to);
}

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

std::vector<Remedy> remedies(const ProjectTraits& traits, const config::Variant& variant,
                             const Trial& trial) {
  Remedies found;
  switch (trial.result) {
    case Trial::Result::configure_fails:
      add_remedies_for_error(traits, variant, trial, found);
      break;
    case Trial::Result::no_cuda:
      add_cuda_switches(traits, variant, trial, found);
      add_driver_stubs(traits, variant, trial, found);
      break;
    case Trial::Result::other_list:
      return list_remedies(traits, variant, trial);
    case Trial::Result::flags_refused:
      if (variant.host_compiler.empty() && !on_windows)
        found.push_back({{{"host-compiler", "", "c++"}}, true});
      break;
    case Trial::Result::other_toolkit:
      if (!variant.env.contains("LDFLAGS"))
        found.push_back({{{"env", "LDFLAGS", "-L${CUDA_HOME}/lib64"}}, true});
      break;
    case Trial::Result::native_cpu:
      add_turned_off({"native", "march"}, variant, trial, found);
      break;
    case Trial::Result::source_fails:
      add_older_toolkits(variant, trial, found);
      break;
    case Trial::Result::settled:
      break;
  }
  return found;
}

std::string fix_by_hand(const config::Variant& variant, const Trial& trial) {
  // The advice on a tool's error ends in a semicolon, for more to follow.
  std::string fix =
      trial.problem.fix.substr(0, trial.problem.fix.size() - (trial.problem.fix.ends_with("; ") ? 2 : 0));
  if (trial.result != Trial::Result::configure_fails) return fix;
  for (const std::string& name : cuda::library_names()) {
    if (cuda::is_separate_library(name) && contains(lower(trial.problem.message), name))
      fix = fmt::format(
          "list {0} under `cuda-libraries`, and run `cuship toolkit install VERSION --with {0}`", name);
  }
  if (fix.empty())
    fix = std::string("install what it asks for, or give its options ") +
          (variant.commands.empty() ? "under `cmake`" : "in `command`");
  Strings named = words_in(lower(replace_all(trial.problem.message, ".", " ")));
  std::erase_if(named, [](const std::string& word) {
    return word.size() < 3 || has(Strings{"cuda", "gpu", "use", "with", "build", "enable", "cmake"}, word);
  });
  // An option that is on, and whose last word the error has, is most likely what asks for the missing thing.
  for (const config::CacheEntry& option : trial.options) {
    if (is_own_switch(option) && is_on(option) && has(named, split(lower(option.name), "_-").back())) {
      const Setting off = turned(variant, option, false);
      return fix + "; or do without it: " +
             (off.key == "cmake" ? fmt::format("add `{}: OFF` under `cmake`", off.name)
                                 : fmt::format("add {} to `{}` in `command`", off.value, off.name));
    }
  }
  return fix;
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
