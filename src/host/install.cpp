#include "host/install.hpp"

#include <set>

#include "cuda/libraries.hpp"
#include "host/machine.hpp"
#include "host/query.hpp"
#include "host/toolkit_layout.hpp"

namespace cuship::host {
namespace {

/// The libraries' usual names, sorted and each once, without the runtime, which is always installed.
Strings canonical_libraries(const Strings& libraries) {
  std::set<std::string> names;
  for (const std::string& name : libraries) names.emplace(cuda::find_library(name).name);
  names.erase("cudart");
  return {names.begin(), names.end()};
}

Strings conda_packages(const Version& version, const Strings& libraries) {
  // cuda-nvcc-impl is nvcc alone. cuda-nvcc would bring conda's own host compiler too.
  const Version release = version.parts.size() > 2 ? version.release() : version;
  Strings packages = {"cuda-version=" + to_string(release), "cuda-nvcc-impl=" + to_string(version),
                      "cuda-cudart-dev"};
  if (this_os() == Os::linux_os) packages.emplace_back("cuda-driver-dev");  // The stub to link against.
  for (const std::string& name : libraries) {
    for (const std::string& package : split(cuda::find_library(name).dev_packages, " ")) {
      if (!has(packages, package)) packages.push_back(package);
    }
  }
  return packages;
}

std::optional<Toolkit> installed_toolkit(const Version& version, const Strings& libraries, bool tegra) {
  for (const fs::path& folder : expand_pattern(to_text(installed_toolkits_folder() / "cuda-*"))) {
    const auto nvcc = nvcc_under(folder);
    if (!nvcc || !is_present(folder / installed_marker) ||
        contains(to_text(folder.filename()), "-tegra") != tegra)
      continue;
    try {
      Toolkit toolkit = inspect_toolkit(*nvcc);
      toolkit.found_by = "cache";
      if (toolkit.version.matches(version) && has_libraries(toolkit, libraries)) return toolkit;
    } catch (const Error& error) {  // A damaged one is installed again.
      if (error.failure() == Failure::interrupted) throw;
    }
  }
  return std::nullopt;
}

Toolkit check_installed(const fs::path& prefix, const Version& version, const Strings& libraries) {
  const auto fail = [&](const std::string& fault) {
    return Error(Failure::system, "the installer succeeded, but " + fault,
                 "install this toolkit another way, and set CUDAToolkit_ROOT", {to_text(prefix)});
  };
  const auto nvcc = nvcc_under(prefix);
  if (!nvcc) throw fail("left no nvcc");
  Toolkit toolkit = inspect_toolkit(*nvcc);
  if (!toolkit.version.matches(version)) throw fail("its nvcc is " + to_string(toolkit.version));
  const Strings missing = missing_libraries(toolkit, libraries);
  if (!missing.empty()) throw fail("left out " + join(missing, ", "));
  toolkit.layout = Layout::cache;
  toolkit.found_by = "cache";
  return toolkit;
}

/// Links each of `from`'s entries that `pattern` matches into `to`, unless the name is taken.
void link_entries(const fs::path& from, const std::string& pattern, const fs::path& to) {
  std::error_code taken;
  for (const fs::path& entry : expand_pattern(to_text(from / pattern))) {
    fs::create_directory(to, taken);
    fs::create_symlink(entry.lexically_relative(to), to / entry.filename(), taken);
  }
}

/// conda keeps CUDA under targets/, and NCCL and cuDNN apart from it. This adds the links with which all are
/// found where NVIDIA's installer puts them: include, lib64, and nvcc's own folders.
void add_usual_links(const Toolkit& toolkit) {
  if (this_os() != Os::linux_os) return;
  const fs::path& root = toolkit.root;
  for (const fs::path& target : expand_pattern(to_text(root / "targets/*-linux"))) {
    // Only these files are linked. The whole of lib would bring conda's libstdc++ in place of the system's.
    for (const std::string& name : cuda::library_names()) {
      if (!cuda::is_separate_library(name)) continue;
      link_entries(root / "include", name + "*", target / "include");
      link_entries(root / "lib", "lib" + name + "*", target / "lib");
    }
    link_entries(target / "include", "*", root / "include");
    std::error_code taken;
    fs::create_directory_symlink(target.lexically_relative(root) / "lib", root / "lib64", taken);
  }
}

}  // namespace

Toolkit install_toolkit(const Version& version, const Strings& libraries, const InstallLog& log,
                        bool for_tegra) {
  const Strings wanted = canonical_libraries(libraries);
  if (version.part(0) < 12) {
    throw Error(Failure::input, "conda-forge has nvcc from CUDA 12.0 on, not " + to_string(version),
                "install it with NVIDIA's installer, and set CUDAToolkit_ROOT");
  }
  const bool tegra = for_tegra && version.part(0) == 12;
  if (tegra && version.part(1) != 9) {
    throw Error(Failure::input,
                "conda-forge's CUDA " + to_string(version) + " for Arm is for servers, not for Tegra",
                "use CUDA 12.9 or later, or install JetPack's toolkit and set CUDAToolkit_ROOT");
  }
  Strings packages = conda_packages(version, wanted);
  if (tegra) packages.emplace_back("arm-variant=*=tegra");
  std::optional<Toolkit> toolkit;
  // Each set of libraries has its own folder, so a toolkit never changes under a running build.
  install_from_conda_forge(
      {.what = "the toolkit",
       .name = "cuda-" + to_string(version) + (tegra ? "-tegra" : "") + (wanted.empty() ? "" : "-") +
               join(wanted, "-"),
       .packages = packages,
       .advice = "; a third number is nvcc's own, as in 12.4.131",
       .is_installed = [&] { return (toolkit = installed_toolkit(version, wanted, tegra)).has_value(); },
       .finish =
           [&](const fs::path& prefix) {
             add_usual_links(toolkit.emplace(check_installed(prefix, version, wanted)));
           }},
      log);
  return toolkit.value();
}

}  // namespace cuship::host
