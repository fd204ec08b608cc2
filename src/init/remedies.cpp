#include "init/remedies.hpp"

#include "cuda/libraries.hpp"
#include "init/build_files.hpp"
#include "init/learned_settings.hpp"
#include "init/list_remedies.hpp"
#include "init/switches.hpp"

namespace cuship::init {
namespace {

using Remedies = std::vector<Remedy>;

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
    if (is_own_switch(option) && is_on(option) && has_any(parts, words) &&
        !has_any(parts, {"no", "disable", "skip"}))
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
        found.push_back({{{"env", "LDFLAGS", "-L${CUDA_HOME}/lib64 ${LDFLAGS}"}}, true});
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

}  // namespace cuship::init
