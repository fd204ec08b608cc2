#include "plan/variables.hpp"

#include "base/redaction.hpp"
#include "config/release_names.hpp"
#include "config/variables.hpp"

namespace cuship::plan {
namespace {

Environment inherited_variables(const CompilePlan& plan, bool secret) {
  Environment variables = plan.facts.platform_environment;
  variables.insert(plan.facts.environment.begin(), plan.facts.environment.end());
  variables.erase("ORIGIN");  // In a RUNPATH it is the loader's.
  std::erase_if(variables, [&](const auto& item) { return is_secret(item.first, item.second) != secret; });
  return variables;
}

}  // namespace

Environment name_variables(const CompilePlan& plan) {
  return config::name_variables(plan.name, plan.facts.source.version, plan.variant.name);
}

Environment list_variables(const CompilePlan& plan) {
  Environment variables = {{"CUDAARCHS", join(to_strings(plan.pins.archs), ";")},
                           {"NVCC_GENCODE", join(cuda::to_gencode_flags(plan.pins.archs), " ")},
                           {"TORCH_CUDA_ARCH_LIST", cuda::to_torch_list(plan.pins.archs)}};
  if (!plan.variant.arch_variable.empty())
    variables[plan.variant.arch_variable] = cuda::spell(plan.pins.archs, plan.variant.arch_spelling);
  return variables;
}

Environment own_variables(const CompilePlan& plan) {
  Environment variables = name_variables(plan);
  const bool is_copied = plan.variant.build_kind() == config::BuildKind::command;
  variables["CUSHIP_SOURCE"] = to_text(is_copied ? build_folder(plan) : plan.source);
  variables["CUSHIP_STAGE"] =
      to_text(plan.variant.pythons.empty() ? plan.workspace.stage() : plan.workspace.wheel_stage());
  if (plan.variant.uses_cuda) variables.merge(list_variables(plan));
  if (plan.facts.toolkit) variables["CUDA_HOME"] = to_text(plan.facts.toolkit->root);
  return variables;
}

Environment matrix_variables(const CompilePlan& plan) {
  Environment variables = own_variables(plan);
  variables["CUSHIP_JOBS"] = std::to_string(plan.parallelism.jobs);
  variables.merge(inherited_variables(plan, false));
  return variables;
}

Environment cmake_options(const CompilePlan& plan) {
  const Environment variables = matrix_variables(plan);
  Environment options = plan.variant.cmake;
  for (auto& [name, value] : options) value = config::expand(value, variables);
  return options;
}

Environment secret_variables(const CompilePlan& plan) { return inherited_variables(plan, true); }

Environment variant_environment(const CompilePlan& plan) {
  const auto has_value = [](const Environment& variables, const std::string& name) {
    return variables.contains(name) && !variables.at(name).empty();
  };
  const Environment own = own_variables(plan);
  Environment entries = plan.variant.env;
  for (auto& [name, value] : entries) {
    if (own.contains(name) || has_value(plan.facts.environment, name) ||
        has_value(plan.facts.platform_environment, name))
      continue;
    // A separator goes with it, since an empty item in a search path means the working folder.
    const std::string itself = "${" + name + "}";
    for (const std::string separator : {":", ";", " ", ""})
      value = replace_all(replace_all(value, separator + itself, ""), itself + separator, "");
  }
  return entries;
}

void expand_environment(CompilePlan& plan) {
  const Environment outer = matrix_variables(plan);
  const Environment own = own_variables(plan);
  std::size_t bytes = 0;
  const auto filled_in = [&](const std::string& text, const Environment& known) {
    std::string value = config::expand(text, known);
    bytes += value.size();
    if (bytes <= 16 * config::longest_expansion) return value;
    throw Error(Failure::input, "`env` grows past the limit of 16 MB once its variables are filled in",
                "name fewer or shorter variables in it", plan.variant.place("env"));
  };
  // A value can use the others in `env`. Its own name means what was inherited.
  Environment variables = outer;
  for (const auto& [name, text] : variant_environment(plan)) {
    if (!own.contains(name) && !is_secret(name, text)) variables[name] = filled_in(text, outer);
  }
  for (const auto& [name, unused] : plan.variant.env) {
    auto mine = variables.extract(name);
    if (outer.contains(name)) variables[name] = outer.at(name);
    plan.env[name] = filled_in(plan.env.at(name), variables);
    variables.erase(name);
    variables.insert(std::move(mine));
  }
}

void put_first_in(CompilePlan& plan, const std::string& variable, const fs::path& folder) {
  const std::string rest = build_variable(plan, variable);
  plan.env[variable] = to_text(folder) + (rest.empty() ? "" : path_separator(plan) + rest);
}

}  // namespace cuship::plan
