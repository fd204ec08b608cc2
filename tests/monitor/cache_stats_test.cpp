#include "monitor/cache_stats.hpp"

#include "support/support.hpp"

namespace cuship::test {
namespace {

class CacheStats : public ::testing::Test {
 protected:
  /// Sums up a build with CUDA files that missed and one C++ file that hit.
  monitor::CompileStats stats_with_limit(std::uint64_t limit,
                                         const Strings& missed = {"k.cu", "l.cu"}) const {
    const cache::StoreSettings store{scratch / "store", limit, scratch.path()};
    cache::Store(store).put("key", cache::Blob{"an object"});
    const plan::CompilePlan plan{.workspace = {scratch.path()}, .measurements = scratch / "times.json"};
    std::vector<launcher::CompileRecord> records = {
        {.source = "a.cpp", .result = launcher::CacheResult::hit}};
    for (const std::string& source : missed)
      records.push_back({.source = source, .cuda = true, .result = launcher::CacheResult::miss});
    return monitor::record_stats(plan, {.store = store}, records, {.cache_bytes = 1});
  }

  const Scratch scratch;
};

TEST_F(CacheStats, CountCudaMissesApartFromCppHits) {
  const monitor::CompileStats stats = stats_with_limit(1'000'000);
  EXPECT_EQ(stats.cache.cuda.misses, 2);
  EXPECT_EQ(stats.cache.cuda.hits, 0);
  EXPECT_EQ(stats.cache.cpp.hits, 1);
  EXPECT_THAT(rules_of(stats.findings), ElementsAre("cache-cuda-misses"));
  EXPECT_THAT(stats_with_limit(1'000'000, {"k.cu"}).findings, IsEmpty());
}

TEST_F(CacheStats, BlameAFullCacheFirstAndSayHowLargeItShouldBe) {
  const Findings findings = stats_with_limit(10).findings;
  ASSERT_THAT(rules_of(findings), ElementsAre("cache-thrashing"));
  EXPECT_THAT(findings[0].fix, HasSubstr("give it about 2.15 GB"));
}

}  // namespace
}  // namespace cuship::test
