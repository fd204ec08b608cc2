#include "plan/compile_plan.hpp"

#include <fmt/format.h>

#include <set>
#include "base/error.hpp"
#include "base/redaction.hpp"
#include "compiler/nvcc_line.hpp"
#include "config/events.hpp"
#include "config/variables.hpp"
#include "cuda/gpus.hpp"
#include "cuda/libraries.hpp"
#include "plan/planning.hpp"
#include "plan/spelling.hpp"
#include "plan/variables.hpp"

namespace cuship::plan {
namespace {

/// The variant with the CUDA flags that reach it from outside the matrix, so that none is lost.
config::Variant with_inherited_flags(const CompilePlan& plan) {
  const Facts& facts = plan.facts;
  config::Variant variant = plan.variant;
  const Environment variables = matrix_variables(plan);
  variant.env = variant_environment(plan);
  for (auto& [name, value] : variant.env) value = config::expand(value, variables);
  variant.cmake = cmake_options(plan);
  if (const auto flags = facts.environment.find("CUDAFLAGS"); flags != facts.environment.end()) {
    variant.env.insert(*flags);
  }
  if (const auto flags = facts.preset.find("CMAKE_CUDA_FLAGS"); flags != facts.preset.end()) {
    const Strings words = words_for(variant.os, flags->second);
    variant.cuda_flags.insert(variant.cuda_flags.begin(), words.begin(), words.end());
  }
  return variant;
}

void plan_environment(CompilePlan& plan) {
  const Facts& facts = plan.facts;
  plan.unset = facts.replaced;
  plan.env = facts.platform_environment;
  for (const std::string& name : facts.replaced) {
    if (facts.environment.contains(name)) plan.env[name] = facts.environment.at(name);
  }
  for (const auto& [name, value] : variant_environment(plan)) plan.env[name] = value;
  if (plan.in_place) return;
  plan.env["NINJA_STATUS"] = "[%f/%t] ";  // The build reads its progress from this.
  // This fixes __DATE__ and __TIME__, and the times in a wheel. A zip has none before 1980.
  constexpr std::int64_t start_of_1980 = 315'532'800;
  if (build_variable(plan, "SOURCE_DATE_EPOCH").empty() &&
      (!facts.source.commit.empty() || plan.variant.releases_wheels()))
    plan.env["SOURCE_DATE_EPOCH"] =
        std::to_string(facts.source.commit.empty() ? start_of_1980 : facts.source.commit_time);
}

/// A project looks for NCCL and cuDNN as for any other library, not in the toolkit.
void offer_separate_libraries(CompilePlan& plan, const host::Toolkit& toolkit) {
  if (std::ranges::none_of(plan.variant.cuda_libraries, cuda::is_separate_library)) return;
  const bool windows = plan.facts.os == Os::windows;
  const fs::path prefix = windows || toolkit.library_folders.empty()
                              ? toolkit.root
                              : toolkit.library_folders.front().parent_path();
  const std::string given = build_variable(plan, "CMAKE_PREFIX_PATH");
  plan.env["CMAKE_PREFIX_PATH"] = (given.empty() ? "" : given + (windows ? ";" : ":")) + to_text(prefix);
}

/// Before CUDA 13, NVIDIA builds one Arm toolkit for servers and another for Tegra.
void check_arm_build(CompilePlan& plan, const host::Toolkit& toolkit) {
  if (plan.variant.cpu != Cpu::arm64 || toolkit.version >= Version{{13}} || toolkit.library_folders.empty())
    return;
  const std::string folder = to_text(toolkit.library_folders.front());
  for (const std::string& gpu : plan.pins.gpus) {
    const bool tegra = cuda::is_tegra(gpu);
    if (!contains(folder, tegra ? "targets/sbsa-linux" : "targets/aarch64-linux")) continue;
    plan.findings.push_back({"toolkit-arm-build",
                             fmt::format("{} is promised, and this CUDA {} is the build for {}", gpu,
                                         to_string(toolkit.version.release()),
                                         tegra ? "Arm servers, not for Tegra" : "Tegra, not for Arm servers"),
                             "use CUDA 13, which serves both, or give each kind a variant and its own "
                             "toolkit; JetPack has Tegra's",
                             plan.variant.place("cuda"), gpu});
  }
}

void plan_toolkit(CompilePlan& plan) {
  const auto& toolkit = plan.facts.toolkit;
  if (!plan.variant.uses_cuda)
    return plan.reasons.push_back({"toolkit", "none: the variant has no `cuda` key"});
  const std::string decision = plan.pins.cuda ? "CUDA " + to_string(*plan.pins.cuda) : "";
  if (!toolkit) {
    return plan.reasons.push_back({"toolkit",
                                   fmt::format("not found here; `cuship toolkit install {}` gets it",
                                               plan.pins.cuda ? to_string(*plan.pins.cuda) : "VERSION"),
                                   decision});
  }
  plan.reasons.push_back({"toolkit",
                          fmt::format("nvcc {} in {}, found by {}", to_string(toolkit->version),
                                      to_text(toolkit->root), toolkit->found_by),
                          decision});
  for (const char* name : {"CUDAToolkit_ROOT", "CUDA_PATH", "CUDA_HOME"})
    plan.env[name] = to_text(toolkit->root);
  // The second is for CMake's FindCUDA.
  for (const char* name : {"CUDACXX", "CUDA_NVCC_EXECUTABLE"}) plan.env[name] = to_text(toolkit->nvcc);

  if (toolkit->layout != host::Layout::distribution) offer_separate_libraries(plan, *toolkit);
  check_arm_build(plan, *toolkit);
}

/// An unknown name in `cuda-libraries` is only a warning: the toolkit may have a library that cuship cannot
/// install.
void check_library_names(CompilePlan& plan) {
  for (const std::string& name : plan.variant.cuda_libraries) {
    try {
      cuda::find_library(name);
    } catch (const Error& error) {
      const Finding& cause = error.findings().front();
      plan.findings.push_back(
          {"library-unknown", cause.message, cause.fix, plan.variant.place("cuda-libraries")});
    }
  }
}

void plan_jobs(CompilePlan& plan) {
  const int threads = compiler::nvcc_threads_in(plan.cuda_flags).value_or(plan.variant.nvcc_threads);
  config::Variant sized = plan.variant;
  sized.uses_cuda = sized.uses_cuda || plan.in_place;  // Nothing tells what the user's build will compile.
  plan.parallelism = size_jobs(sized, plan.facts.resources, plan.facts.measured, threads, plan.pins.archs);
  plan.reasons.push_back({"jobs", plan.parallelism.reason, std::to_string(plan.parallelism.jobs)});
}

std::optional<Finding> why_no_cache(const CompilePlan& plan) {
  if (plan.facts.store_is_foreign) {
    return Finding{"no-cache",
                   to_text(store_folder(plan.facts.cache_folder)) + " holds files that cuship did not make",
                   "move it away, or name another folder with CUSHIP_CACHE_DIR"};
  }
  if (!plan.facts.store_denial) return std::nullopt;
  return Finding{"no-cache",
                 fmt::format("cannot write to {} ({})", to_text(store_folder(plan.facts.cache_folder)),
                             plan.facts.store_denial.message()),
                 "give each user a CUSHIP_CACHE_DIR of their own"};
}

std::string remote_named(const CompilePlan& plan) {
  for (const std::string& urls : {build_variable(plan, remote_cache_variable), plan.variant.remote_cache,
                                  build_variable(plan, "CCACHE_REMOTE_STORAGE")}) {
    if (!trim(urls).empty()) return urls;
  }
  return {};
}

bool mode_allows_writes(const CompilePlan& plan) {
  const std::string given = build_variable(plan, "CUSHIP_REMOTE_CACHE_MODE");
  const std::string mode = lower(trim(given));
  if (mode.empty()) return !is_pull_request(plan);
  if (mode == "read" || mode == "write") return mode == "write";
  throw Error(Failure::input, "CUSHIP_REMOTE_CACHE_MODE cannot be '" + given + "'",
              "set it to read or write");
}

bool remote_takes_writes(const CompilePlan& plan) try {
  const cache::RemoteSettings remote = remote_settings(plan);
  return std::ranges::any_of(cache::read_remote_storage(remote.urls),
                             [&](const cache::RemoteStorage& storage) {
                               return cache::takes_writes(storage.shards.front(), remote.environment);
                             });
} catch (const Error&) {
  return false;  // The build warns of a URL that it cannot read.
}

void plan_cache(CompilePlan& plan) {
  // A ccache of the project's own sees only one architecture's text, and so returns stale kernels.
  plan.env["CCACHE_DISABLE"] = "1";
  const std::string remote = remote_named(plan);
  plan.env[remote_cache_variable] = "";  // Only cuship itself talks to it, so no step needs its password.
  if (!plan.variant.cache) return plan.reasons.push_back({"cache", "turned off"});
  if (const auto finding = why_no_cache(plan)) {
    plan.findings.push_back(*finding);
    plan.findings.back().message += ", so every file will be compiled";
    return plan.reasons.push_back({"cache", "off: " + finding->message});
  }
  const CacheSize size = size_cache(plan.facts.cache);
  plan.cache = {store_folder(plan.facts.cache_folder), size.bytes, plan.variant.fingerprint};
  if (const auto& ccache = plan.facts.programs.ccache;
      ccache && ccache->version >= host::oldest_ccache(plan.variant.os))
    plan.cache->ccache = ccache->path;
  plan.cache->remote = remote;
  plan.cache->writes_remote = mode_allows_writes(plan) && !remote.empty() && remote_takes_writes(plan);
  const char* const with_remote =
      plan.cache->writes_remote ? ", with remote storage" : ", with remote storage to read from";
  plan.reasons.push_back({"cache", fmt::format("up to {} ({}){}", format_size(size.bytes), size.reason,
                                               remote.empty() ? "" : with_remote)});
  if (plan.variant.uses_cuda && !plan.cache->fingerprint)
    plan.reasons.push_back({"cache", "`fingerprint` is off, so kernels are reused only for the same text"});
}

void plan_build_tools(CompilePlan& plan) {
  for (const host::BuildTool& tool : plan.facts.build_tools) {
    if (tool.folder.empty()) continue;
    plan.reasons.push_back(
        {"tools", "from conda-forge, since " + tool.reason, tool.name + " " + to_string(tool.version)});
    if (!plan.in_place) put_first_in(plan, "PATH", tool.folder);
  }
}

/// From CUDA 13.2, Thrust and CUB refuse MSVC's traditional preprocessor.
void add_standard_preprocessor(CompilePlan& plan) {
  if (plan.variant.os == Os::windows && plan.pins.cuda >= Version{{13, 2}} &&
      !contains(join(plan.cuda_flags, " "), "Zc:preprocessor"))
    plan.cuda_flags.emplace_back("-Xcompiler=/Zc:preprocessor");
}

/// `host-compiler` overrules the project's choice for nvcc, but not another that the matrix itself makes.
void force_host_compiler(CompilePlan& plan) {
  const config::Variant& variant = plan.variant;
  const Facts& facts = plan.facts;
  const auto& compiler = facts.programs.compiler;
  if (variant.host_compiler.empty() || !compiler || variant.os == Os::windows || plan.in_place) return;
  Strings words = plan.cuda_flags;
  for (const Strings& command : variant.commands) words.insert(words.end(), command.begin(), command.end());
  for (const Environment* values : {&variant.cmake, &variant.env, &facts.preset}) {
    for (const auto& [name, value] : *values) words.insert(words.end(), {name, value});
  }
  const std::string given = lower(join(words, " "));
  for (const char* choice : {"ccbin", "compiler-bindir", "host_compiler", "cudahostcxx", "toolchain_file"}) {
    if (contains(given, choice)) return;
  }
  plan.forced_host_compiler = to_text(compiler->path);
}

}  // namespace

void plan_compiles(CompilePlan& plan) {
  const config::Variant& variant = plan.variant;
  const Facts& facts = plan.facts;
  const config::Variant flagged = with_inherited_flags(plan);
  plan.pins = pin_variant(flagged, facts.toolkit ? std::optional(facts.toolkit->version) : std::nullopt,
                          facts.toolkit_targets);
  if (!variant.uses_cuda) plan.pins.archs = variant.archs;
  plan.findings = plan.pins.findings;
  plan.measurements = measurements_file(facts.cache_folder, plan.name, variant.name);
  if (variant.uses_cuda) plan.cuda_flags = user_cuda_flags(flagged);
  if (plan.pins.compress_mode && !compiler::compress_mode_in(plan.cuda_flags)) {
    plan.cuda_flags.push_back("-compress-mode=" + *plan.pins.compress_mode);
  }
  add_standard_preprocessor(plan);
  force_host_compiler(plan);

  plan_environment(plan);
  plan_toolkit(plan);
  check_library_names(plan);
  plan.reasons.insert(plan.reasons.end(), plan.pins.reasons.begin(), plan.pins.reasons.end());
  if (variant.force_archs) {
    plan.forced_archs = cuda::to_gencode_flags(plan.pins.archs);
    plan.reasons.push_back(
        {"force", std::string("the list replaces the project's own in ") +
                      (variant.os == Os::windows
                           ? "the CUDA compiles of CMake, of torch, and of any nvcc from PATH or NVCC"
                           : "every CUDA compile")});
  }
  plan_jobs(plan);
  expand_environment(plan);
  plan_build_tools(plan);
  plan_cache(plan);
}

Strings launcher_argv(const CompilePlan& plan) {
  return {to_text(plan.facts.cuship), "launch", to_text(plan.workspace.launcher_settings())};
}

Environment build_environment(const CompilePlan& plan) {
  Environment environment = plan.env;
  environment.insert(plan.facts.environment.begin(), plan.facts.environment.end());
  return environment;
}

std::string build_variable(const CompilePlan& plan, const std::string& name) {
  for (const Environment* variables : {&plan.env, &plan.facts.environment}) {
    if (variables->contains(name)) return variables->at(name);
  }
  return {};
}

int passes_of(const CompilePlan& plan) {
  std::set<cuda::Arch> sources;
  for (const cuda::ArchEntry& entry : plan.pins.archs) sources.insert(entry.source);
  return std::max(static_cast<int>(sources.size()), 1);
}

bool is_pull_request(const CompilePlan& plan) {
  return config::event_named(build_variable(plan, "GITHUB_EVENT_NAME")) == config::pull_request_event;
}

cache::RemoteSettings remote_settings(const CompilePlan& plan) {
  const Environment secrets = secret_variables(plan);
  Environment environment = build_environment(plan);
  for (const auto& [name, unused] : plan.variant.env)
    environment[name] = config::expand(environment[name], secrets);
  const CachePlan& cache = plan.cache.value();
  return {config::expand(cache.remote, secrets), cache.writes_remote, environment};
}

Strings nvcc_flags(const CompilePlan& plan) {
  return compiler::with_nvcc_variables(plan.cuda_flags, build_environment(plan));
}

CompilePlan make_exec_plan(const std::string& name, const fs::path& folder, const config::Variant& variant,
                           const Facts& facts, const Strings& argv, const fs::path& workspace,
                           bool gives_jobs) {
  CompilePlan plan{name, folder, variant, facts, {workspace}, true};
  plan_compiles(plan);
  plan_exec_step(plan, argv, gives_jobs);
  return plan;
}

}  // namespace cuship::plan
