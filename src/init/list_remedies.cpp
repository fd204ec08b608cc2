#include "init/list_remedies.hpp"

#include <set>

namespace cuship::init {
namespace {

using cuda::ArchSpelling;

Strings list_variables(const ProjectTraits& traits, const Trial& trial) {
  Strings names;
  const auto add = [&](const std::string& name) {
    if (!name.empty() && !has(names, name)) names.push_back(name);
  };
  if (trial.result == Trial::Result::configure_fails) {
    for (const std::string& word : words_in(trial.problem.message)) {
      if (cuda::names_arch_list(word) && contains(word, "_") && !cuda::spelling_of(word)) add(word);
    }
  }
  add(traits.arch_variable);
  for (const config::CacheEntry& option : trial.options) {
    if (option.type != "BOOL" && cuda::names_arch_list(option.name)) add(option.name);
  }
  for (const std::string& name : traits.settable) {
    if (cuda::names_arch_list(name) && !has(trial.options, name, &config::CacheEntry::name)) add(name);
  }
  names.resize(std::min<std::size_t>(names.size(), 2));
  return names;
}

/// From the variable's value, or else from an example in its help or in the error.
std::optional<ArchSpelling> shown_spelling(const std::string& variable, const Trial& trial) {
  std::string prose = trial.result == Trial::Result::configure_fails ? trial.problem.message : "";
  for (const config::CacheEntry& option : trial.options) {
    if (option.name != variable) continue;
    if (const auto spelling = cuda::spelling_of(option.value)) return spelling;
    prose = option.help;
  }
  for (const std::string& word : words_in(prose)) {
    if (word.starts_with("sm_") && cuda::spelling_of(word)) return cuda::spelling_of(word);
  }
  return std::nullopt;
}

/// Code for a target such as 90a may compile for no other, so its list is not to be replaced.
bool may_force(const Trial& trial) {
  return std::ranges::none_of(trial.compiled, [&](const cuda::ArchEntry& entry) {
    return entry.arch.suffix != cuda::Suffix::none && !has(trial.pinned, entry.arch, &cuda::ArchEntry::arch);
  });
}

std::set<cuda::Arch> archs_of(const cuda::ArchList& list) {
  std::set<cuda::Arch> archs;
  for (const cuda::ArchEntry& entry : list) archs.insert(entry.arch);
  return archs;
}

Remedy list_remedy(const std::string& variable, const ArchSpelling& spelling, bool force) {
  Settings settings;
  if (!variable.empty())
    settings.push_back({"arch-variable", "", config::yaml_flow(config::yaml_word(variable))});
  if (spelling != ArchSpelling{})
    settings.push_back({"arch-spelling", "", '"' + cuda::example_of(spelling) + '"'});
  if (force) settings.push_back({"force-archs", "", "true"});
  return {settings, true};
}

}  // namespace

Strings words_in(std::string_view message) { return split(message, " \n`'\"()<>,:!=${}"); }

std::vector<Remedy> list_remedies(const ProjectTraits& traits, const config::Variant& variant,
                                  const Trial& trial) {
  if (variant.force_archs || !variant.uses_cuda) return {};
  std::vector<Remedy> forced = {list_remedy("", {}, true)};
  if (!variant.arch_variable.empty()) {
    // The project may follow its variable, and differ only in which architectures get a cubin or PTX.
    return archs_of(trial.compiled) == archs_of(trial.pinned) ? forced : std::vector<Remedy>{};
  }
  std::vector<Remedy> found;
  // A command gets the variable in its environment, where it seldom overrules the project's own.
  const bool can_take_variable = variant.commands.empty() || trial.result == Trial::Result::configure_fails;
  for (const std::string& variable : can_take_variable ? list_variables(traits, trial) : Strings{}) {
    const std::optional<ArchSpelling> shown = shown_spelling(variable, trial);
    if (!shown || (shown->form == ArchSpelling::Form::number && shown->prefix.empty()))
      found.push_back(list_remedy(variable, {}, false));
    ArchSpelling spelling = shown.value_or(ArchSpelling{ArchSpelling::Form::number});
    // A default of one architecture does not show whether the variable takes more. If it goes to -arch, it
    // has the prefix, and does not.
    if (spelling.separator.empty()) forced.push_back(list_remedy(variable, spelling, true));
    if (spelling.separator.empty() && !spelling.prefix.empty()) continue;
    if (spelling.separator.empty()) spelling.separator = ";";
    if (spelling.form == ArchSpelling::Form::dotted) spelling.form = ArchSpelling::Form::pytorch;
    found.push_back(list_remedy(variable, spelling, false));
    if (!shown) found.push_back(list_remedy(variable, {ArchSpelling::Form::pytorch}, false));
  }
  if (may_force(trial)) found.insert(found.end(), forced.begin(), forced.end());
  return found;
}

}  // namespace cuship::init
