#pragma once

// How much of the host a build takes.

#include <cstdint>
#include <optional>
#include <string>

#include "config/matrix.hpp"
#include "host/machine.hpp"
#include "plan/measurements.hpp"

namespace cuship::plan {

struct Parallelism {
  int jobs = 1;
  int nvcc_threads = 1;  ///< Each compiles one architecture, and takes a core and a compile's memory.
  std::string reason;

  int compiles_at_once() const { return jobs * nvcc_threads; }
};

/// `threads` is what the matrix or the project asks of nvcc; 0 is nvcc's "all cores". nvcc has no use for
/// more threads than `archs` has architectures.
Parallelism size_jobs(const config::Variant& variant, const host::Resources& resources,
                      const Measurements& measured, int threads, const cuda::ArchList& archs);

struct CacheFacts {
  std::optional<std::uint64_t> free_disk;
  std::uint64_t footprints = 0;             ///< Of the last build of each variant that shares the cache.
  std::optional<std::uint64_t> fixed_size;  ///< CUSHIP_CACHE_SIZE
  std::uint64_t last_limit = 0;
  std::uint64_t held = 0;  ///< The bytes that are in the cache now.
};

struct CacheSize {
  std::uint64_t bytes = 0;
  std::string reason;
};

CacheSize size_cache(const CacheFacts& facts);

}  // namespace cuship::plan
