#include "probe/extra_tools.hpp"

#include <array>

#include "base/parallel.hpp"
#include "config/variables.hpp"
#include "host/compatibility.hpp"
#include "host/torch.hpp"

namespace cuship::probe {
namespace {

bool names_a_compiler(const config::Variant& variant, const Environment& preset) {
  const auto is_set = [&](const char* name) {
    return variant.cmake_value(name) || preset.contains(name) || variant.env.contains(name);
  };
  return !variant.host_compiler.empty() ||
         std::ranges::any_of(std::array{"CC", "CXX", "CUDAHOSTCXX", "CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER",
                                        "CMAKE_CUDA_HOST_COMPILER", "CMAKE_TOOLCHAIN_FILE", "CMAKE_SYSROOT"},
                             is_set);
}

bool wants_auditwheel(const config::Variant& variant) {
  return variant.releases_wheels() && variant.repair && variant.os == Os::linux_os;
}

/// A RUNPATH may need an edit in a wheel, in a file that `built` stages, and beside a bundled NVRTC.
bool wants_patchelf(const config::Variant& variant) {
  return variant.os == Os::linux_os &&
         (wants_auditwheel(variant) || variant.bundle_runtime != config::Bundling::none ||
          has(variant.stage, config::StagePattern::Origin::built, &config::StagePattern::origin));
}

std::vector<config::WheelBuild> python_requests(const config::Variant& variant) {
  const bool only_for_smoke = variant.pythons.empty() && variant.releases_wheels() && !variant.smoke.empty();
  return only_for_smoke ? std::vector<config::WheelBuild>{{"host"}} : variant.wheel_builds();
}

host::TorchRequest torch_request(const config::Variant& variant, const config::WheelBuild& build,
                                 const plan::Facts& facts) {
  using Origin = host::TorchRequest::Origin;
  host::TorchRequest request{build.python, variant.python_packages,
                             cuda::TorchVersion::parse(build.torch).value()};
  if (variant.uses_cuda) request.toolkit = facts.toolkit ? facts.toolkit->version : variant.cuda;
  if (!variant.torch_from.empty()) request.origin = Origin::index;
  if (variant.torch_from == config::torch_from_conda) request.origin = Origin::conda;
  if (contains(variant.torch_from, "://"))
    request.index = config::expand(variant.torch_from, facts.environment);
  return request;
}

host::Python find_python_for(const config::Variant& variant, const config::WheelBuild& build,
                             const fs::path& source, const Environment& env, const plan::Facts& facts) {
  if (variant.os != facts.os) return {.request = build.python, .torch_request = build.torch};
  if (!build.torch.empty())
    return host::find_python_with_torch(torch_request(variant, build, facts), source, env);
  host::Python python = host::find_python(build.python, variant.python_packages, source, env);
  // With build isolation, the build does not see the Python's own packages.
  if (python.found() && !variant.pythons.empty() && (!variant.build_isolation || !variant.commands.empty()))
    python.torch = host::inspect_torch(python);
  return python;
}

/// `host` may be one of the versions that are listed. Two paths are two Pythons, whatever their versions.
bool is_listed_already(const host::Python& python, const std::vector<host::Python>& earlier) {
  return std::ranges::any_of(earlier, [&](const host::Python& other) {
    const bool has_host = python.request == "host" || other.request == "host";
    const bool has_version =
        host::is_python_version(python.request) || host::is_python_version(other.request);
    return other.name() == python.name() && other.torch_request == python.torch_request &&
           (other.path == python.path || (has_host && has_version));
  });
}

/// A build may do without the tool, or with the machine's. If it cannot, it says so later.
void try_to_install(const std::function<void()>& install, const host::InstallLog& log) {
  try {
    install();
  } catch (const Error& error) {
    if (error.failure() != Failure::system) throw;
    log(error.findings().front().message);
  }
}

}  // namespace

bool wants_sysroot(const config::Variant& variant, const Environment& preset) {
  if (!variant.glibc || variant.os != Os::linux_os || variant.os != host::this_os() ||
      variant.cpu != host::this_cpu())
    return false;
  if (variant.sysroot) return *variant.sysroot;
  return *variant.glibc < Version{{2, 34}} && !names_a_compiler(variant, preset) &&
         host::host_glibc() > variant.glibc;
}

void probe_extra_tools(const config::Variant& variant, const fs::path& source, const Environment& env,
                       plan::Facts& facts) {
  const std::vector<config::WheelBuild> requests = python_requests(variant);
  std::vector<host::Python> pythons(requests.size());
  const bool is_for_here = variant.os == facts.os;
  parallel_for(requests.size() + 1, facts.resources.cores, [&](std::size_t i) {
    if (i < requests.size()) {
      pythons[i] = find_python_for(variant, requests[i], source, env, facts);
    } else if (is_for_here) {
      if (wants_auditwheel(variant)) facts.auditwheel = host::find_auditwheel(env);
      if (wants_patchelf(variant)) facts.patchelf = host::find_patchelf(env);
      if (!facts.patchelf && facts.auditwheel)
        facts.patchelf = host::probe_program(to_text(facts.auditwheel->path.parent_path() / "patchelf"));
    }
  });
  for (host::Python& python : pythons) {
    if (!is_listed_already(python, facts.pythons)) facts.pythons.push_back(std::move(python));
  }
  if (variant.glibc && wants_sysroot(variant, facts.preset))
    facts.sysroot = host::choose_sysroot(
        *variant.glibc, facts.toolkit ? host::compiler_limits(*facts.toolkit).newest_gcc : 0);
}

void install_extra_tools(const config::Variant& variant, const fs::path& source, const plan::Facts& facts,
                         const host::InstallLog& log) {
  for (const host::BuildTool& tool : facts.build_tools) {
    if (tool.name != "ccache" || variant.cache)
      try_to_install([&] { host::install_build_tool(tool, log); }, log);
  }
  if (wants_patchelf(variant) && !facts.patchelf) try_to_install([&] { host::install_patchelf(log); }, log);
  if (facts.sysroot) host::install_sysroot(*facts.sysroot, log);
  Environment for_pip;  // These say where pip finds packages, and how it logs in.
  for (const auto& [name, value] : variant.env) {
    if (name.starts_with("PIP_") || name == "PATH") for_pip[name] = config::expand(value, facts.environment);
  }
  for (const host::Python& python : facts.pythons) {
    if (!python.torch_request.empty() && !python.torch) {
      host::install_python_with_torch(torch_request(variant, {python.request, python.torch_request}, facts),
                                      source, for_pip, log);
    } else if (!python.found() && host::is_python_version(python.request)) {
      host::install_python(python.request, variant.python_packages, log);
    }
  }
  if (wants_auditwheel(variant) && !facts.auditwheel) host::install_auditwheel(log);
}

bool may_need_extra_tools(const config::Variant& variant) {
  return wants_auditwheel(variant) || wants_sysroot(variant) ||
         (wants_patchelf(variant) && !host::find_patchelf()) ||
         std::ranges::any_of(variant.pythons, host::is_python_version);
}

}  // namespace cuship::probe
