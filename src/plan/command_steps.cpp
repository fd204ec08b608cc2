#include "base/quoting.hpp"
#include "plan/steps.hpp"

namespace cuship::plan {
namespace {

/// Puts `extra` after what the variable already holds.
std::string extended(const Plan& plan, const std::string& name, const std::string& extra) {
  return std::string(trim(build_variable(plan, name) + " " + extra));
}

/// Puts the launcher in each way by which a build comes to nvcc, other than its full path.
void lead_to_launcher(Plan& plan) {
  plan.env["PATH"] = to_text(plan.facts.toolkit.value().nvcc.parent_path()) +
                     (plan.facts.os == Os::windows ? ";" : ":") + build_variable(plan, "PATH");
  if (plan.variant.os == Os::windows) return;
  const fs::path nvcc = plan.workspace.nvcc_shim();
  plan.env["PATH"] = to_text(nvcc.parent_path()) + ":" + plan.env["PATH"];
  plan.env.emplace("CMAKE_CUDA_COMPILER_LAUNCHER", join(launcher_argv(plan), ";"));
  if (is_plain_word(to_text(nvcc))) plan.env.emplace("PYTORCH_NVCC", to_text(nvcc));  // It goes unquoted.
}

void add_cuda_variables(const Plan& plan, Environment& offered) {
  offered["CUDAARCHS"] = join(to_strings(plan.pins.archs), ";");
  offered["NVCC_GENCODE"] = join(cuda::to_gencode_flags(plan.pins.archs), " ");
  offered["TORCH_CUDA_ARCH_LIST"] = cuda::to_torch_list(plan.pins.archs);
  if (!plan.variant.arch_variable.empty()) offered[plan.variant.arch_variable] = offered["CUDAARCHS"];
  // nvcc reads this itself, so the flags arrive however the build calls it.
  offered["NVCC_APPEND_FLAGS"] = extended(plan, "NVCC_APPEND_FLAGS", join(plan.cuda_flags, " "));
  if (!plan.variant.host_compiler.empty()) offered["NVCC_CCBIN"] = plan.variant.host_compiler;
  if (const auto& toolkit = plan.facts.toolkit) {
    offered["CUDA_HOME"] = to_text(toolkit->root);
    offered["NVCC"] = to_text(plan.variant.os == Os::windows ? toolkit->nvcc : plan.workspace.nvcc_shim());
  }
}

/// No shell is involved, so cuship fills in its own variables, and leaves any other `$` alone.
std::string fill_in(std::string word, const Environment& offered) {
  for (const auto& [name, value] : offered) {
    word = replace_all(word, "${" + name + "}", value);
    if (name.starts_with("CUSHIP_")) word = replace_all(word, "$" + name, value);
  }
  return word;
}

}  // namespace

void plan_command_steps(Plan& plan) {
  const std::string jobs = std::to_string(plan.parallelism.jobs);
  Environment offered = {{"CUSHIP_JOBS", jobs},
                         {"CUSHIP_STAGE", to_text(plan.workspace.stage())},
                         {"CUSHIP_VERSION", plan.facts.source.version},
                         {"MAX_JOBS", jobs},
                         {"CMAKE_BUILD_PARALLEL_LEVEL", jobs},
                         {"MAKEFLAGS", "-j" + jobs}};
  if (plan.variant.env.contains("MAKEFLAGS")) offered["MAKEFLAGS"] += " " + plan.variant.env.at("MAKEFLAGS");
  if (!plan.variant.host_compiler.empty()) offered["CXX"] = plan.variant.host_compiler;
  if (plan.variant.uses_cuda) add_cuda_variables(plan, offered);
  for (const auto& [name, value] : offered) plan.env[name] = value;
  if (plan.variant.os != Os::windows) plan.env.emplace("LD_RUN_PATH", "$ORIGIN:$ORIGIN/../lib");
  if (plan.facts.toolkit) lead_to_launcher(plan);

  for (Strings argv : plan.variant.commands) {
    for (std::string& word : argv) word = fill_in(word, offered);
    plan.steps.push_back({"command", argv});
  }
  plan.reasons.push_back({"command", "runs in a fresh copy of the source; only nvcc's compiles are cached"});
}

}  // namespace cuship::plan
