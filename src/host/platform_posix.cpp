#include <sched.h>
#include <unistd.h>

#include <vector>

#include "host/build_environment.hpp"
#include "host/cgroups.hpp"
#include "host/machine.hpp"
#include "host/platform.hpp"

namespace cuship::host {
namespace {

int allowed_processors() {
  std::vector<cpu_set_t> sets(16);  // One set holds only 1,024 processors.
  const std::size_t bytes = sets.size() * sizeof(cpu_set_t);
  if (sched_getaffinity(0, bytes, sets.data()) == 0) return CPU_COUNT_S(bytes, sets.data());
  return static_cast<int>(std::max(1L, sysconf(_SC_NPROCESSORS_ONLN)));
}

}  // namespace

Os this_os() { return Os::linux_os; }

Resources probe_resources() { return linux_resources("/", allowed_processors()); }

Environment build_environment(Cpu /*target*/, const Toolkit* /*toolkit*/) { return {}; }

ScanExclusions::ScanExclusions(const std::vector<fs::path>& /*folders*/,
                               const std::vector<fs::path>& /*programs*/,
                               std::function<void(std::string_view)> log)
    : log_(std::move(log)) {}

ScanExclusions::~ScanExclusions() = default;

namespace platform {

std::optional<fs::path> home_folder() {
  const auto home = get_env("HOME");
  return home ? std::optional(to_path(*home)) : std::nullopt;
}

std::optional<fs::path> user_cache_folder() {
  // The XDG specification says to ignore a relative path.
  if (const auto xdg = get_env("XDG_CACHE_HOME"); xdg && xdg->starts_with('/')) return to_path(*xdg);
  const auto home = home_folder();
  return home ? std::optional(*home / ".cache") : std::nullopt;
}

Strings default_compilers() { return {"c++", "g++", "clang++"}; }

Strings standard_toolkit_patterns() {
  Strings patterns = {"/usr/local/cuda",
                      "/usr/local/cuda-*",
                      "/opt/cuda",
                      "/opt/cuda-*",
                      "/usr/lib/nvidia-cuda-toolkit",
                      "/opt/nvidia/hpc_sdk/Linux_*/*/cuda/*",
                      "/usr/local/lib/python3*/*-packages/nvidia/cu*"};
  if (const auto home = home_folder()) patterns.push_back(to_text(*home / ".local" / wheel_pattern()));
  return patterns;
}

const char* wheel_pattern() { return "lib/python3*/site-packages/nvidia/cu*"; }

Strings library_folder_names() {
  if (this_cpu() == Cpu::arm64) {
    return {"targets/sbsa-linux/lib", "targets/aarch64-linux/lib", "lib/aarch64-linux-gnu", "lib64", "lib"};
  }
  return {"targets/x86_64-linux/lib", "lib/x86_64-linux-gnu", "lib64", "lib"};
}

Findings check_settings() { return {}; }

}  // namespace platform
}  // namespace cuship::host
