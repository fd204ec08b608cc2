#include <random>

#include "build/schedule.hpp"
#include "support/support.hpp"

namespace cuship::test {

TEST(Schedule, ShardsTakeEveryObjectOnceAndAreBalanced) {
  std::mt19937 random(7);
  for (int round = 0; round < 50; ++round) {
    build::Costs costs;
    std::int64_t total = 0;
    for (int i = 0; i < 64; ++i) total += costs["o" + std::to_string(i)] = 1000 + random() % 9000;
    build::Costs seen;
    for (const Strings& shard : build::split_into_shards(costs, 8)) {
      std::int64_t load = 0;
      for (const std::string& object : shard) load += seen[object] += costs.at(object);
      EXPECT_LT(load, total / 8 * 105 / 100);
    }
    EXPECT_EQ(seen, costs);
  }
}

}  // namespace cuship::test
