#include <sys/stat.h>
#include <unistd.h>

#include "base/quoting.hpp"
#include "base/system.hpp"
#include "host/machine.hpp"
#include "host/preload_folder.hpp"

namespace cuship::host {

std::optional<fs::path> preload_folder() {
  for (const fs::path& place :
       {fs::path("/tmp"), fs::path("/var/tmp"), fs::path("/dev/shm"), cache_folder()}) {
    fs::path folder = place / ("cuship-" + std::to_string(geteuid()));
    std::error_code absent;
    const bool is_ours = !fs::exists(fs::symlink_status(folder, absent)) || is_private_folder(folder);
    // Neither LD_PRELOAD nor NVCC_PREPEND_FLAGS can quote a path.
    const bool is_plain = is_plain_word(to_text(folder)) && !contains(to_text(folder), ":");
    if (is_ours && is_plain && !write_denial(folder) && allows_programs(folder)) return folder;
  }
  return std::nullopt;
}

bool is_private_folder(const fs::path& folder) {
  struct stat status {};
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace cuship::host
