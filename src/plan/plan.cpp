#include "plan/plan.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "host/libraries.hpp"
#include "plan/compile_commands.hpp"
#include "plan/spelling.hpp"
#include "plan/steps.hpp"

namespace cuship::plan {
namespace {

/// The variant with the CUDA flags that reach it from outside the matrix, so that none is lost.
config::Variant with_inherited_flags(config::Variant variant, const Facts& facts) {
  if (const auto flags = facts.environment.find("CUDAFLAGS"); flags != facts.environment.end()) {
    variant.env.insert(*flags);
  }
  if (const auto flags = facts.preset.find("CMAKE_CUDA_FLAGS"); flags != facts.preset.end()) {
    const Strings words = words_for(variant.os, flags->second);
    variant.cuda_flags.insert(variant.cuda_flags.begin(), words.begin(), words.end());
  }
  return variant;
}

/// A project looks for NCCL and cuDNN as for any other library, not in the toolkit.
void offer_separate_libraries(Plan& plan, const host::Toolkit& toolkit) {
  const Strings& wanted = plan.variant.cuda_libraries;
  if (std::ranges::find_first_of(wanted, host::separate_libraries) == wanted.end()) return;
  const bool windows = plan.facts.os == Os::windows;
  const fs::path prefix = windows || toolkit.library_folders.empty()
                              ? toolkit.root
                              : toolkit.library_folders.front().parent_path();
  const std::string given = build_variable(plan, "CMAKE_PREFIX_PATH");
  plan.env["CMAKE_PREFIX_PATH"] = (given.empty() ? "" : given + (windows ? ";" : ":")) + to_text(prefix);
}

void plan_toolkit(Plan& plan) {
  const auto& toolkit = plan.facts.toolkit;
  if (!plan.variant.uses_cuda)
    return plan.reasons.push_back({"toolkit", "none: the variant has no `cuda` key"});
  if (!toolkit) {
    return plan.reasons.push_back(
        {"toolkit", fmt::format("not found here; `cuship toolkit install {}` gets it",
                                plan.pins.cuda ? to_string(*plan.pins.cuda) : "VERSION")});
  }
  plan.reasons.push_back({"toolkit", fmt::format("nvcc {} in {}, found by {}", to_string(toolkit->version),
                                                 to_text(toolkit->root), toolkit->found_by)});
  for (const char* name : {"CUDAToolkit_ROOT", "CUDA_PATH", "CUDA_HOME"})
    plan.env[name] = to_text(toolkit->root);
  plan.env["CUDACXX"] = to_text(toolkit->nvcc);

  if (toolkit->layout != host::Layout::distribution) offer_separate_libraries(plan, *toolkit);
}

/// Only a warning: the toolkit may have a library that cuship cannot install.
void check_library_names(Plan& plan) {
  for (const std::string& name : plan.variant.cuda_libraries) {
    try {
      host::find_library(name);
    } catch (const Error& error) {
      const Finding& cause = error.findings().front();
      plan.findings.push_back({"library-unknown", Severity::warning, cause.message, cause.fix,
                               plan.variant.place("cuda-libraries")});
    }
  }
}

void plan_jobs(Plan& plan) {
  const int threads = nvcc_threads_in(plan.cuda_flags).value_or(plan.variant.nvcc_threads);
  plan.parallelism =
      size_jobs(plan.variant, plan.facts.resources, plan.facts.measured, threads, plan.pins.archs);
  plan.reasons.push_back({"jobs", plan.parallelism.reason});
}

void plan_cache(Plan& plan) {
  // A ccache that the project puts in front of ours would run in its default mode, and return stale kernels.
  plan.env["CCACHE_DISABLE"] = "1";
  const auto& ccache = plan.facts.programs.ccache;
  if (!plan.variant.cache) return plan.reasons.push_back({"cache", "turned off"});
  if (!ccache || ccache->version < host::oldest_ccache(plan.variant.os)) {
    const std::string why =
        ccache ? "ccache " + to_string(ccache->version) + " is too old" : "ccache is not installed";
    plan.findings.push_back(
        {"no-cache", Severity::warning, why + ", so every file will be compiled",
         "install ccache " + to_string(host::oldest_ccache(plan.variant.os)) + " or later"});
    return plan.reasons.push_back({"cache", "off: " + why});
  }
  const CacheSize size = size_cache(plan.facts.cache);
  plan.cache = {plan.facts.cache_folder / "ccache", size.bytes, build_variable(plan, "CUSHIP_REMOTE_CACHE")};
  if (plan.cache->remote.empty()) plan.cache->remote = plan.variant.remote_cache;
  if (plan.cache->remote.empty()) plan.cache->remote = build_variable(plan, "CCACHE_REMOTE_STORAGE");
  plan.reasons.push_back(
      {"cache", fmt::format("up to {} ({}), in depend mode, dropping what is unused for 7 days{}",
                            format_size(size.bytes), size.reason,
                            plan.cache->remote.empty() ? "" : ", with remote storage")});
}

}  // namespace

Strings launcher_argv(const Plan& plan) {
  return {to_text(plan.facts.cuship), "launch", to_text(plan.workspace.launcher_settings())};
}

Environment build_environment(const Plan& plan) {
  Environment environment = plan.env;
  environment.insert(plan.facts.environment.begin(), plan.facts.environment.end());
  return environment;
}

std::string build_variable(const Plan& plan, const std::string& name) {
  for (const Environment* variables : {&plan.env, &plan.facts.environment}) {
    if (variables->contains(name)) return variables->at(name);
  }
  return {};
}

Strings nvcc_flags(const Plan& plan) { return with_nvcc_variables(plan.cuda_flags, build_environment(plan)); }

Plan make_plan(const config::Project& project, const config::Variant& variant, const Facts& facts) {
  Plan plan{project, variant, facts};
  const config::Variant flagged = with_inherited_flags(variant, facts);
  plan.pins = pin_variant(flagged, facts.toolkit ? std::optional(facts.toolkit->version) : std::nullopt,
                          facts.toolkit_targets);
  plan.findings = plan.pins.findings;
  plan.stem = fmt::format("{}-{}-{}", project.name, facts.source.version, variant.name);
  plan.workspace.root = facts.work_parent.value_or(facts.cache_folder / "work") /
                        to_path(variant.name + "-" + sha256(to_text(project.source)).substr(0, 8));

  plan.unset = facts.replaced;
  plan.env = facts.platform_environment;
  for (const std::string& name : facts.replaced) {
    if (facts.environment.contains(name)) plan.env[name] = facts.environment.at(name);
  }
  for (const auto& [name, value] : variant.env) plan.env[name] = value;
  if (build_variable(plan, "SOURCE_DATE_EPOCH").empty() && !facts.source.commit.empty()) {
    plan.env["SOURCE_DATE_EPOCH"] = std::to_string(facts.source.commit_time);  // Fixes __DATE__ and __TIME__.
  }
  if (variant.uses_cuda) plan.cuda_flags = user_cuda_flags(flagged);
  if (plan.pins.compress_mode && !compress_mode_in(plan.cuda_flags)) {
    plan.cuda_flags.push_back("-compress-mode=" + *plan.pins.compress_mode);
  }

  plan_toolkit(plan);
  check_library_names(plan);
  plan.reasons.insert(plan.reasons.end(), plan.pins.reasons.begin(), plan.pins.reasons.end());
  if (variant.force_archs)
    plan.reasons.push_back({"force", "the list replaces the project's own in every nvcc command"});
  plan_jobs(plan);
  plan_cache(plan);
  if (variant.commands.empty()) {
    plan_cmake_steps(plan);
  } else {
    plan_command_steps(plan);
  }
  return plan;
}

void replan_steps(Plan& plan) {
  config::Variant variant = plan.variant;
  variant.jobs = plan.parallelism.jobs;
  Plan again = make_plan(plan.project, variant, plan.facts);
  plan.steps = std::move(again.steps);
  plan.env = std::move(again.env);
}

}  // namespace cuship::plan
