#pragma once

// What this machine can give to a build. Each call reads a few small files at most.

#include <cstdint>
#include <optional>
#include <string>

#include "base/files.hpp"
#include "cuda/platform.hpp"

namespace cuship::host {

Os this_os();
Cpu this_cpu();

struct Resources {
  int cores = 1;              ///< What this process may use: affinity, less any quota.
  std::uint64_t memory = 0;   ///< Bytes available now, within any limit. 0: unknown.
  std::string cores_reason;   ///< "a cgroup quota of 2.5 CPUs, on 16 processors"
  std::string memory_reason;  ///< "left under a cgroup limit of 8.6 GB"
};

Resources probe_resources();

/// Bytes free on the disk that holds `path`, which need not exist yet.
std::optional<std::uint64_t> free_disk(const fs::path& path);

/// Where cuship keeps things between runs: CUSHIP_CACHE_DIR, else the platform's usual place. Absolute; not
/// created. Throws an input error when there is no home folder either.
fs::path cache_folder();

}  // namespace cuship::host
