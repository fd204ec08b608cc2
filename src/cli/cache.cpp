#include <fmt/format.h>

#include "base/json.hpp"
#include "base/own_folder.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "host/machine.hpp"
#include "manifest/manifest.hpp"
#include "monitor/cache_stats.hpp"
#include "probe/history.hpp"

namespace cuship::cli {
namespace {

std::string rate_of(int hits, int all, const char* what) {
  return all == 0 ? "none yet" : fmt::format("{} of {} {} ({}%)", hits, all, what, hits * 100LL / all);
}

int show_cache(const Arguments& arguments) {
  const fs::path cache_folder = host::cache_folder();
  const cache::LocalStore store(plan::store_folder(cache_folder));
  const plan::CacheSize limit = plan::size_cache(probe::cache_facts(cache_folder));
  const monitor::CacheUse use = monitor::total_use(store);
  if (arguments.flag("--json")) {
    print(dump({{"schema", 1},
                {"folder", to_text(store.folder())},
                {"bytes", use.size},
                {"limit_bytes", limit.bytes},
                {"cuda_cache", manifest::cache_counts_json(use.cuda)},
                {"cpp_cache", manifest::cache_counts_json(use.cpp)},
                {"device_cache", {{"reused", use.device.reused}, {"compiled", use.device.compiled}}}}));
    return 0;
  }
  const auto hits = [](const plan::CacheCounts& counts) {
    return rate_of(counts.hits, counts.hits + counts.misses + counts.uncached, "hits");
  };
  print(columns(
      {{"folder", to_text(store.folder())},
       {"size", fmt::format("{} of {} ({})", format_size(use.size), format_size(limit.bytes), limit.reason)},
       {"CUDA", hits(use.cuda)},
       {"C++", hits(use.cpp)},
       {"kernels", rate_of(use.device.reused, use.device.reused + use.device.compiled, "reused")}}));
  return 0;
}

int clear_cache(const Arguments& arguments) {
  const cache::LocalStore store(plan::store_folder(host::cache_folder()));
  const std::uint64_t before = store.size_on_disk();
  if (fs::exists(store.folder())) empty_own_folder(store.folder());
  const std::uint64_t freed = before - std::min(before, store.size_on_disk());
  say(fmt::format("freed {} in {}", format_size(freed), to_text(store.folder())));
  if (arguments.flag("--json"))
    print(dump({{"schema", 1}, {"folder", to_text(store.folder())}, {"freed_bytes", freed}}));
  return 0;
}

}  // namespace

Subcommand cache_command() {
  const Subcommand clear = {"clear",
                            "Empty the compiler cache; toolkits and remote storage stay",
                            {json_option()},
                            {"cuship cache clear"},
                            clear_cache};
  return {"cache",         "Show the compiler cache's place, size and hit rates",
          {json_option()}, {"cuship cache", "cuship cache --json", "cuship cache clear"},
          show_cache,      {clear}};
}

}  // namespace cuship::cli
