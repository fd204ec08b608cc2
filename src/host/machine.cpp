#include "host/machine.hpp"

#include "base/error.hpp"
#include "base/system.hpp"
#include "host/platform.hpp"

namespace cuship::host {

Cpu this_cpu() {
#if defined(__aarch64__) || defined(_M_ARM64)
  return Cpu::arm64;
#else
  return Cpu::x64;
#endif
}

std::optional<std::uint64_t> free_disk(const fs::path& path) {
  std::error_code error;
  for (fs::path folder = fs::absolute(path.empty() ? "." : path, error);; folder = folder.parent_path()) {
    const fs::space_info space = fs::space(folder, error);
    if (!error) return space.available;
    if (!folder.has_relative_path()) return std::nullopt;
  }
}

fs::path cache_folder() {
  if (const auto chosen = get_env("CUSHIP_CACHE_DIR")) return resolved(to_path(*chosen));
  if (const auto usual = platform::user_cache_folder()) return resolved(*usual / "cuship");
  throw Error(Failure::input, "there is no home folder to keep cuship's cache in",
              "set CUSHIP_CACHE_DIR to a writable folder");
}

}  // namespace cuship::host
