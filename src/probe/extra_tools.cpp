#include "probe/extra_tools.hpp"

#include <array>

#include "base/parallel.hpp"
#include "host/compatibility.hpp"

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

Strings python_requests(const config::Variant& variant) {
  const bool only_for_smoke = variant.pythons.empty() && variant.releases_wheels() && !variant.smoke.empty();
  return only_for_smoke ? Strings{"host"} : variant.pythons;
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
  const Strings requests = python_requests(variant);
  std::vector<host::Python> pythons(requests.size());
  const bool is_for_here = variant.os == facts.os;
  parallel_for(requests.size() + 1, facts.resources.cores, [&](std::size_t i) {
    if (i < requests.size()) {
      pythons[i] = is_for_here ? host::find_python(requests[i], variant.python_packages, source, env)
                               : host::Python{requests[i]};
    } else if (is_for_here) {
      if (wants_auditwheel(variant)) facts.auditwheel = host::find_auditwheel(env);
      if (wants_patchelf(variant)) facts.patchelf = host::find_patchelf(env);
      if (!facts.patchelf && facts.auditwheel)
        facts.patchelf = host::probe_program(to_text(facts.auditwheel->path.parent_path() / "patchelf"));
    }
  });
  for (host::Python& python : pythons) {
    // `host` may be one of the versions that are listed.
    if (std::ranges::find(facts.pythons, python.name(), &host::Python::name) == facts.pythons.end())
      facts.pythons.push_back(std::move(python));
  }
  if (variant.glibc && wants_sysroot(variant, facts.preset))
    facts.sysroot = host::choose_sysroot(
        *variant.glibc, facts.toolkit ? host::compiler_limits(*facts.toolkit).newest_gcc : 0);
}

void install_extra_tools(const config::Variant& variant, const plan::Facts& facts,
                         const host::InstallLog& log) {
  for (const host::BuildTool& tool : facts.build_tools) {
    if (tool.name != "ccache" || variant.cache)
      try_to_install([&] { host::install_build_tool(tool, log); }, log);
  }
  if (wants_patchelf(variant) && !facts.patchelf) try_to_install([&] { host::install_patchelf(log); }, log);
  if (facts.sysroot) host::install_sysroot(*facts.sysroot, log);
  for (const host::Python& python : facts.pythons) {
    if (!python.found() && host::is_python_version(python.request))
      host::install_python(python.request, variant.python_packages, log);
  }
  if (wants_auditwheel(variant) && !facts.auditwheel) host::install_auditwheel(log);
}

bool may_need_extra_tools(const config::Variant& variant) {
  return wants_auditwheel(variant) || wants_sysroot(variant) ||
         (wants_patchelf(variant) && !host::find_patchelf()) ||
         std::ranges::any_of(variant.pythons, host::is_python_version);
}

}  // namespace cuship::probe
