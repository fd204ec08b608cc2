#include "probe/prober.hpp"

#include "base/own_folder.hpp"
#include "base/parallel.hpp"
#include "base/process.hpp"
#include "config/variables.hpp"
#include "cuda/toolkits.hpp"
#include "host/build_environment.hpp"
#include "host/install.hpp"
#include "host/preload_folder.hpp"
#include "host/toolkit_layout.hpp"
#include "probe/checkout.hpp"
#include "probe/extra_tools.hpp"
#include "probe/history.hpp"

namespace cuship::probe {
namespace {

/// `cmake --preset NAME -N` lists a preset's cache variables, as NAME:TYPE="value", and configures nothing.
void read_preset(const host::Program& cmake, const fs::path& source, const config::Variant& variant,
                 plan::Facts& facts) {
  Command command{
      .argv = {to_text(cmake.path), "-S", to_text(source), "-G", "Ninja", "--preset=" + variant.preset, "-N"},
      .env = variant.env,
      .separate_errors = true};
  for (auto& [name, value] : command.env) value = config::expand(value, facts.environment);
  command.env.insert(facts.platform_environment.begin(), facts.platform_environment.end());
  const ProcessResult listing = run(command);
  if (!listing.ok()) facts.preset_error = trim(listing.errors);
  for (const std::string& line : split(listing.output, "\n")) {
    if (line.starts_with("Preset environment")) break;
    const auto open = line.find("=\"");
    if (open == std::string::npos || !line.ends_with('"')) continue;
    facts.preset[line.substr(0, std::min(open, line.find(':')))] =
        line.substr(open + 2, line.size() - open - 3);
  }
}

/// The compiler that the variant or its preset names. Empty if neither does.
std::string requested_compiler(const config::Variant& variant, const Environment& preset) {
  if (!variant.host_compiler.empty()) return variant.host_compiler;
  for (const char* name : {"CMAKE_CUDA_HOST_COMPILER", "CMAKE_CXX_COMPILER"}) {
    // CMake lets a compiler's name be followed by options, as a list.
    if (const auto given = variant.cmake_value(name); given && !given->empty())
      return given->substr(0, given->find(';'));
    if (preset.contains(name) && !preset.at(name).empty())
      return preset.at(name).substr(0, preset.at(name).find(';'));
  }
  return {};
}

void name_programs_only(const config::Variant& variant, plan::Facts& facts) {
  for (const config::WheelBuild& build : variant.wheel_builds())
    facts.pythons.push_back({.request = build.python, .torch_request = build.torch});
  std::string compiler;
  for (const char* name : {"CXX", "CUDAHOSTCXX"}) {
    if (facts.environment.contains(name)) compiler = facts.environment.at(name);
    if (variant.env.contains(name)) compiler = variant.env.at(name);
  }
  if (!facts.requested_compiler.empty()) compiler = facts.requested_compiler;
  if (!compiler.empty()) facts.programs.compiler = {find_program(compiler).value_or(to_path(compiler))};
  if (wants_sysroot(variant)) facts.programs.compiler.reset();
}

/// Another user's folder cannot be emptied.
bool is_to_be_passed_over(const plan::Workspace& workspace) {
  std::error_code unreadable;
  const bool is_anothers = fs::is_directory(workspace.root, unreadable) && write_denial(workspace.root) &&
                           !write_denial(workspace.root.parent_path());
  return is_anothers || is_abandoned(workspace);
}

}  // namespace

Machine probe_machine(const std::function<void()>& meanwhile) {
  Machine machine{host::probe_resources(), host::cache_folder()};
  machine.free_disk = host::free_disk(machine.cache_folder);
  const std::function<void()> probes[] = {[&] { machine.programs = host::probe_programs(); },
                                          [&] { machine.toolkits = host::find_toolkits(); }, meanwhile};
  parallel_for(std::size(probes), std::size(probes), [&](std::size_t i) {
    if (probes[i]) probes[i]();
  });
  return machine;
}

CompileProber::CompileProber(std::string name, fs::path folder,
                             const std::function<plan::Source()>& describe_source)
    : name_(std::move(name)), folder_(std::move(folder)), environment_(current_environment()) {
  machine_ = probe_machine([&] { source_ = describe_source(); });
  programs_[{}] = machine_.programs;
}

host::Programs CompileProber::programs_with(const std::string& compiler, const Environment& env) {
  auto [known, is_new] = programs_.try_emplace({compiler, env});
  if (is_new) known->second = host::probe_programs(compiler, env);
  return known->second;
}

plan::Facts CompileProber::probe_facts(const config::Variant& variant, Depth depth) {
  plan::Facts facts{.os = host::this_os(),
                    .cpu = host::this_cpu(),
                    // Memory may have changed since an earlier variant was built.
                    .resources = depth == Depth::whole ? host::probe_resources() : machine_.resources,
                    .environment = environment_,
                    .replaced = replaced_,
                    .cuship = own_executable(),
                    .cache_folder = machine_.cache_folder,
                    .preload_folder = host::preload_folder(),
                    .cache = cache_facts(machine_.cache_folder),
                    .store_denial = write_denial(plan::store_folder(machine_.cache_folder)),
                    .store_is_foreign = !can_claim_folder(plan::store_folder(machine_.cache_folder)),
                    .measured = load_measurements(machine_.cache_folder, name_, variant.name),
                    .source = source_};
  if (variant.os != facts.os) {
    probe_extra_tools(variant, folder_, {}, facts);
    return facts;
  }
  const host::Toolkit* toolkit = toolkit_for(variant);
  if (toolkit != nullptr) {
    facts.toolkit = *toolkit;
    if (const auto header = host::toolkit_header(*toolkit, "cuda_runtime.h"))
      facts.header_folder = header->parent_path();
    if (const auto header = host::toolkit_header(*toolkit, "cccl/thrust"))
      facts.cccl_folder = header->parent_path();
    if (cuda::find_toolkit_facts(toolkit->version) == nullptr)
      facts.toolkit_targets = host::toolkit_targets(*toolkit);
  }
  if (depth == Depth::inert) {
    facts.programs = machine_.programs;
    facts.requested_compiler = requested_compiler(variant, {});
    name_programs_only(variant, facts);
    return facts;
  }
  if (depth == Depth::whole) facts.platform_environment = host::build_environment(variant.cpu, toolkit);

  Environment env = facts.platform_environment;
  Environment inherited = env;
  inherited.insert(environment_.begin(), environment_.end());
  inherited["CUSHIP_SOURCE"] = to_text(folder_);
  for (const char* name : {"PATH", "CXX", "CUDAHOSTCXX"}) {  // These decide which programs are found.
    if (has(replaced_, name)) env[name] = environment_.contains(name) ? environment_.at(name) : "";
    if (variant.env.contains(name)) env[name] = config::expand(variant.env.at(name), inherited);
  }
  facts.build_tools = host::replacement_tools(programs_with("", env), folder_);
  for (const host::BuildTool& tool : facts.build_tools) {
    if (tool.folder.empty()) continue;
    const std::string rest = env.contains("PATH") ? env["PATH"] : inherited["PATH"];
    env["PATH"] = to_text(tool.folder) + path_list_separator() + rest;
  }
  if (const auto cmake = programs_with("", env).cmake; cmake && !variant.preset.empty())
    read_preset(*cmake, folder_, variant, facts);
  probe_extra_tools(variant, folder_, env, facts);
  facts.requested_compiler = facts.sysroot && facts.has_sysroot()
                                 ? to_text(facts.sysroot->compilers() / "g++")
                                 : requested_compiler(variant, facts.preset);
  facts.programs = programs_with(facts.requested_compiler, env);
  return facts;
}

const host::Toolkit* CompileProber::toolkit_for(const config::Variant& variant) const {
  return variant.uses_cuda ? host::select_toolkit(machine_.toolkits, variant.cuda, variant.cuda_libraries)
                           : nullptr;
}

void CompileProber::install_tools(const config::Variant& variant, const host::InstallLog& log) {
  install_toolkit(variant, log);
  install_extra_tools(variant, folder_, probe_facts(variant, Depth::quick), log);
}

void CompileProber::install_toolkit(const config::Variant& variant, const host::InstallLog& log) {
  const host::Toolkit* found = toolkit_for(variant);
  if (!variant.uses_cuda ||
      (found != nullptr && host::missing_libraries(*found, variant.cuda_libraries).empty()))
    return;
  const Version version = found != nullptr ? found->version.release() : cuda::known_toolkits().back().version;
  std::vector<host::Toolkit>& toolkits = machine_.toolkits.toolkits;
  toolkits.insert(toolkits.begin(),
                  host::install_toolkit(variant.cuda.value_or(version), variant.cuda_libraries, log,
                                        plan::promises_only_tegra(variant)));
}

void CompileProber::prefer_toolkit(const Version& version) {
  std::vector<host::Toolkit>& toolkits = machine_.toolkits.toolkits;
  std::stable_partition(toolkits.begin(), toolkits.end(),
                        [&](const host::Toolkit& toolkit) { return toolkit.version == version; });
}

void CompileProber::replace_environment(const Strings& names, const Environment& values) {
  for (const std::string& name : names) {
    environment_.erase(name);
    if (values.contains(name)) environment_[name] = values.at(name);
  }
  replaced_ = names;
}

Prober::Prober(config::Project project)
    : CompileProber(project.name, resolved(project.source),
                    [&] {
                      project.source = resolved(project.source);
                      return describe_source(project);
                    }),
      project_(std::move(project)) {}

plan::Plan Prober::make_plan(const config::Variant& variant, Depth depth, plan::Options options) {
  const plan::Facts facts = probe_facts(variant, depth);
  while (is_to_be_passed_over(plan::workspace_for(project_, variant, facts, options))) ++options.generation;
  return plan::make_plan(project_, variant, facts, options);
}

plan::Plan quick_plan(Prober& prober, const config::Variant& variant, const plan::Options& options) {
  return prober.make_plan(variant, Depth::quick, options);
}

}  // namespace cuship::probe
