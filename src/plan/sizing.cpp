#include "plan/sizing.hpp"

#include <fmt/format.h>

#include <set>

namespace cuship::plan {
namespace {

constexpr std::uint64_t assumed_cuda_memory = 1'500'000'000;
constexpr std::uint64_t assumed_cpp_memory = 1'000'000'000;
constexpr std::uint64_t smallest_cache = 2ULL << 30;

/// The memory that compiles need, largest first. The last figure stands for all further compiles.
struct MemoryNeeds {
  std::vector<std::uint64_t> bytes;
  std::string origin;
};

MemoryNeeds memory_needs_of(const config::Variant& variant, const Measurements& measured) {
  if (variant.memory_per_compile) return {{*variant.memory_per_compile}, "memory-per-compile"};
  MemoryNeeds needs{{}, "measured, plus a quarter"};
  for (const auto& [object, cost] : measured.compiles) {
    if (cost.memory > 0) needs.bytes.push_back(cost.memory + cost.memory / 4);
  }
  if (needs.bytes.empty()) {
    return {{variant.uses_cuda ? assumed_cuda_memory : assumed_cpp_memory},
            "assumed until a build measures it"};
  }
  std::sort(needs.bytes.rbegin(), needs.bytes.rend());
  return needs;
}

/// How many of the largest compiles fit in `memory` together, up to `limit`. May be 0.
int jobs_that_fit(const MemoryNeeds& needs, std::uint64_t memory, int threads, int limit) {
  if (memory == 0) return limit;
  std::uint64_t taken = 0;
  for (int jobs = 0; jobs < limit; ++jobs) {
    taken += needs.bytes[std::min(static_cast<std::size_t>(jobs), needs.bytes.size() - 1)] *
             static_cast<std::uint64_t>(threads);
    if (taken > memory) return jobs;
  }
  return limit;
}

}  // namespace

Parallelism size_jobs(const config::Variant& variant, const host::Resources& resources,
                      const Measurements& measured, int threads, const cuda::ArchList& archs) {
  std::set<cuda::Arch> sources;
  for (const cuda::ArchEntry& entry : archs) sources.insert(entry.source);
  const MemoryNeeds needs = memory_needs_of(variant, measured);
  Parallelism result;
  const int cores = std::max(1, resources.cores / variant.jobs.value_or(1));
  result.nvcc_threads =
      std::max(1, std::min({threads == 0 ? cores : threads, cores, static_cast<int>(sources.size())}));
  const int fewest_jobs = variant.jobs.value_or(1);
  while (result.nvcc_threads > 1 &&
         jobs_that_fit(needs, resources.memory, result.nvcc_threads, fewest_jobs) < fewest_jobs) {
    --result.nvcc_threads;
  }
  // Give up threads rather than leave cores idle.
  while (!variant.jobs && resources.cores % result.nvcc_threads != 0) --result.nvcc_threads;

  const int by_cores = resources.cores / result.nvcc_threads;
  const int by_memory = jobs_that_fit(needs, resources.memory, result.nvcc_threads, by_cores);
  result.jobs = variant.jobs.value_or(std::max(1, by_memory));
  const std::string memory =
      fmt::format("{} of memory at up to {} a compile ({})", format_size(resources.memory),
                  format_size(needs.bytes.front()), needs.origin);
  const std::string processors = count_of(static_cast<std::size_t>(resources.cores), "core") +
                                 (resources.cores_reason.empty() ? "" : " (" + resources.cores_reason + ")");
  if (variant.jobs) {
    result.reason = "as asked, on " + processors;
  } else if (by_memory < by_cores) {
    result.reason = fmt::format("bounded by {}; there are {}", memory, processors);
  } else {
    result.reason = resources.memory == 0 ? processors : fmt::format("{}; {} is enough", processors, memory);
  }
  if (threads != 1)
    result.reason +=
        fmt::format("; {} each", count_of(static_cast<std::size_t>(result.nvcc_threads), "nvcc thread"));
  return result;
}

CacheSize size_cache(const CacheFacts& facts) {
  if (facts.fixed_size) return {*facts.fixed_size, "CUSHIP_CACHE_SIZE"};
  // The cache has room for three builds, so that a branch or a changed header does not evict the main line's
  // entries.
  CacheSize size{facts.footprints * 3,
                 fmt::format("three times the {} that the last builds used", format_size(facts.footprints))};
  if (size.bytes < smallest_cache) size = {smallest_cache, "the least that a CUDA build should have"};
  // A project that rests for a while must not lose its entries to a smaller limit.
  if (size.bytes < facts.last_limit) size = {facts.last_limit, "what earlier builds were allowed"};
  const std::uint64_t room = facts.free_disk.value_or(0) + std::max(facts.footprints, facts.held);
  if (facts.free_disk && size.bytes > room / 2) {
    size = {std::max<std::uint64_t>(room / 2, 1'000'000),
            fmt::format("half of the room on a disk with {} free", format_size(*facts.free_disk))};
  }
  return size;
}

}  // namespace cuship::plan
