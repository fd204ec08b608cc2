#include "trial/release_preset.hpp"

#include "base/process.hpp"

namespace cuship::trial {
namespace {

/// 0 for a preset that is for something else.
int fitness_of(const std::string& preset) {
  const Strings words = split(lower(preset), "-_. ");
  if (has_any(words, {"debug", "dev",     "asan",   "tsan", "ubsan", "sanitize", "coverage", "test",
                      "tests", "cpu",     "nocuda", "hip",  "rocm",  "sycl",     "vulkan",   "opencl",
                      "metal", "android", "ios",    "wasm", "mingw", "windows",  "msvc",     "macos"}))
    return 0;
  const bool is_release = contains(lower(preset), "release") ||
                          has_any(words, {"dist", "ship", "shipping", "prod", "production"});
  return (has_any(words, {"cuda", "gpu", "nvidia"}) ? 1 : 0) + (is_release ? 2 : 0);
}

}  // namespace

Presets find_presets(const fs::path& source) {
  Presets presets;
  if (!fs::exists(source / "CMakePresets.json")) return presets;
  const std::string shared = read_file(source / "CMakePresets.json");
  const std::string own = read_if_readable(source / "CMakeUserPresets.json").value_or("");
  for (const std::string& line : split(capture({"cmake", "--list-presets"}, source).value_or(""), "\n")) {
    const std::string quoted = line.substr(0, line.find('"', 1) + 1);
    if (line.starts_with('"') && quoted.size() > 2 && (contains(shared, quoted) || !contains(own, quoted)))
      presets.names.push_back(quoted.substr(1, quoted.size() - 2));
  }
  const auto best = std::ranges::max_element(presets.names, {}, [](const std::string& name) {
    return std::pair(fitness_of(name), -std::ssize(name));
  });
  if (best != presets.names.end() && fitness_of(*best) > 0) presets.release = *best;
  return presets;
}

}  // namespace cuship::trial
