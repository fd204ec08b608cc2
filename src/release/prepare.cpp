#include "release/prepare.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/parallel.hpp"
#include "base/process.hpp"
#include "cuda/toolkits.hpp"
#include "host/build_environment.hpp"
#include "host/compatibility.hpp"
#include "host/install.hpp"
#include "release/checkout.hpp"
#include "release/history.hpp"

namespace cuship::release {
namespace {

/// The cache variables that `cmake --preset NAME -N` lists, as NAME:TYPE="value".
Environment preset_variables(const host::Program& cmake, const fs::path& source, const std::string& preset) {
  Environment variables;
  const auto listing = capture({to_text(cmake.path), "-S", to_text(source), "--preset=" + preset, "-N"});
  for (const std::string& line : split(listing.value_or(""), "\n")) {
    if (line.starts_with("Preset environment")) break;
    const auto open = line.find("=\"");
    if (open == std::string::npos || !line.ends_with('"')) continue;
    variables[line.substr(0, std::min(open, line.find(':')))] = line.substr(open + 2, line.size() - open - 3);
  }
  return variables;
}

std::optional<std::uint64_t> fixed_cache_size() {
  const auto text = get_env("CUSHIP_CACHE_SIZE");
  if (!text) return std::nullopt;
  const auto size = parse_size(*text);
  if (!size || *size == 0)
    throw Error(Failure::input, "CUSHIP_CACHE_SIZE cannot be '" + *text + "'", "give a size such as 5GB");
  return size;
}

std::optional<std::string> foreign_platform(const config::Variant& variant) {
  if (variant.os == host::this_os() && variant.cpu == host::this_cpu()) return std::nullopt;
  return fmt::format("it is for {} {}, and this machine is {} {}", to_string(variant.os),
                     to_string(variant.cpu), to_string(host::this_os()), to_string(host::this_cpu()));
}

void require_programs(const plan::Plan& plan) {
  if (!plan.variant.commands.empty()) return;
  Findings missing;
  const auto need = [&](bool found, const std::string& name, const std::string& package) {
    if (!found)
      missing.push_back({"tool-missing", Severity::error, name + " was not found",
                         "install " + package + ", or add it to PATH"});
  };
  const std::string& compiler = plan.variant.host_compiler;
  need(plan.facts.programs.cmake.has_value(), "CMake", "cmake");
  need(plan.facts.programs.ninja.has_value(), "Ninja", "ninja-build");
  need(plan.facts.programs.compiler.has_value(), compiler.empty() ? "a C++ compiler" : compiler,
       compiler.empty() ? "g++" : "it");
  if (!missing.empty()) throw Error(Failure::system, missing);
}

void throw_plan_errors(const Findings& findings) {
  Findings errors = findings;
  std::erase_if(errors, [](const Finding& finding) { return finding.severity != Severity::error; });
  if (!errors.empty()) throw Error(Failure::input, errors);
}

}  // namespace

Planner::Planner(config::Project project, std::optional<fs::path> work_parent)
    : project_(std::move(project)) {
  project_.source = resolved(project_.source);
  shared_.os = host::this_os();
  shared_.cpu = host::this_cpu();
  shared_.resources = host::probe_resources();
  shared_.environment = current_environment();
  shared_.cuship = own_executable();
  shared_.cache_folder = resolved(host::cache_folder());
  if (work_parent) shared_.work_parent = resolved(*work_parent);
  shared_.cache = {host::free_disk(shared_.cache_folder), recent_footprints(shared_.cache_folder),
                   fixed_cache_size()};
  const std::function<void()> probes[] = {[&] { programs_[{}] = host::probe_programs(); },
                                          [&] { toolkits_ = host::find_toolkits(); },
                                          [&] { shared_.source = describe_source(project_); }};
  parallel_for(std::size(probes), std::size(probes), [&](std::size_t i) { probes[i](); });
}

void Planner::replace_environment(const Strings& names, const Environment& values) {
  for (const std::string& name : names) {
    shared_.environment.erase(name);
    replaced_[name] = values.contains(name) ? values.at(name) : "";
    if (values.contains(name)) shared_.environment[name] = values.at(name);
  }
  shared_.replaced = names;
}

void Planner::prefer_toolkit(const Version& version) {
  std::stable_partition(toolkits_.toolkits.begin(), toolkits_.toolkits.end(),
                        [&](const host::Toolkit& toolkit) { return toolkit.version == version; });
}

plan::Facts Planner::facts_for(const config::Variant& variant, const Environment& platform) {
  plan::Facts facts = shared_;
  facts.platform_environment = platform;
  facts.measured = load_measurements(facts.cache_folder, project_.name, variant.name);
  const host::Toolkit* toolkit = host::select_toolkit(toolkits_, variant.cuda, variant.cuda_libraries);
  if (variant.uses_cuda && variant.os == facts.os && toolkit != nullptr) {
    facts.toolkit = *toolkit;
    if (cuda::find_toolkit_facts(toolkit->version) == nullptr)
      facts.toolkit_targets = host::toolkit_targets(*toolkit);
  }
  if (variant.os != facts.os) return facts;

  Environment env = platform;
  for (const Environment* added : {&std::as_const(replaced_), &variant.env}) {
    for (const char* name : {"PATH", "CXX", "CUDAHOSTCXX"}) {
      if (added->contains(name)) env[name] = added->at(name);
    }
  }
  const auto programs_with = [&](const std::string& compiler) {
    auto [known, is_new] = programs_.try_emplace({compiler, env});
    if (is_new) known->second = host::probe_programs(compiler, env);
    return known->second;
  };
  if (const auto cmake = programs_with("").cmake; cmake && !variant.preset.empty()) {
    facts.preset = preset_variables(*cmake, project_.source, variant.preset);
  }
  std::string compiler = variant.host_compiler;
  for (const char* name : {"CMAKE_CUDA_HOST_COMPILER", "CMAKE_CXX_COMPILER"}) {
    for (const Environment* given : {&variant.cmake, &std::as_const(facts.preset)}) {
      if (compiler.empty() && given->contains(name)) compiler = given->at(name);
    }
  }
  facts.programs = programs_with(compiler);
  return facts;
}

plan::Plan Planner::plan(const config::Variant& variant) {
  return plan::make_plan(project_, variant, facts_for(variant, {}));
}

std::optional<std::string> Planner::why_not_here(const config::Variant& variant, bool install_toolkit) const {
  if (auto why = foreign_platform(variant)) return why;
  if (!variant.uses_cuda || install_toolkit || host::select_toolkit(toolkits_, variant.cuda) != nullptr)
    return std::nullopt;
  return fmt::format("{} is not installed; --install-toolkit gets it",
                     variant.cuda ? "CUDA " + to_string(*variant.cuda) : "CUDA");
}

plan::Plan Planner::plan_to_build(const config::Variant& variant,
                                  const std::function<void(std::string_view)>& install_toolkit) {
  const bool cross_compiles =
      variant.os == shared_.os &&
      (variant.cmake.contains("CMAKE_TOOLCHAIN_FILE") || !variant.host_compiler.empty() ||
       !variant.commands.empty() || shared_.os == Os::windows);
  if (const auto why = foreign_platform(variant); why && !cross_compiles) {
    throw Error(
        Failure::input, variant.name + " cannot be built here: " + *why,
        "build it on such a machine; for another CPU, a `host-compiler` or a CMAKE_TOOLCHAIN_FILE will do",
        variant.place("os"));
  }
  if (!fs::is_directory(project_.source)) {
    throw Error(Failure::input, "the source folder " + to_text(project_.source) + " does not exist",
                "`source` is relative to the matrix's own folder", project_.source_place);
  }
  throw_plan_errors(plan::pin_variant(variant).findings);  // Before a toolkit is fetched for it.

  const host::Toolkit* toolkit =
      variant.uses_cuda ? host::select_toolkit(toolkits_, variant.cuda, variant.cuda_libraries) : nullptr;
  if (variant.uses_cuda && install_toolkit &&
      (toolkit == nullptr || !host::missing_libraries(*toolkit, variant.cuda_libraries).empty())) {
    const Version version =
        toolkit != nullptr ? toolkit->version.release() : cuda::known_toolkits().back().version;
    toolkit = &*toolkits_.toolkits.insert(
        toolkits_.toolkits.begin(),
        host::install_toolkit(variant.cuda.value_or(version), variant.cuda_libraries, install_toolkit));
  }
  if (variant.uses_cuda && toolkit == nullptr)
    throw host::missing_toolkit(toolkits_, variant.cuda, variant.place("cuda"));

  if (toolkit != nullptr) host::add_usual_links(*toolkit);  // An earlier cuship may have installed it.
  shared_.resources = host::probe_resources();
  plan::Plan result =
      plan::make_plan(project_, variant, facts_for(variant, host::build_environment(variant.cpu, toolkit)));
  throw_plan_errors(result.findings);
  require_programs(result);
  if (toolkit != nullptr && result.facts.programs.compiler && variant.commands.empty()) {
    const Findings fit =
        host::check_host_compiler(*result.facts.programs.compiler, *toolkit, plan::nvcc_flags(result));
    if (has_errors(fit)) throw Error(Failure::system, fit);
    append(result.findings, fit);
  }
  return result;
}

}  // namespace cuship::release
