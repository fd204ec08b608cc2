#include "build/forecast.hpp"

#include "support/support.hpp"

namespace cuship::test {

TEST(Forecast, SharesTheMeasuredWorkAmongTheSlotsAndLearnsFromHits) {
  build::Forecast forecast({{{"a", {100'000}}, {"b", {20'000}}, {"c", {20'000}}, {"d", {20'000}}}}, 1);
  EXPECT_EQ(forecast.seconds_left({}, 2), 80);
  EXPECT_EQ(forecast.seconds_left({{"a", 10}, {"b", 10}}, 2), 90);  // The longest file bounds it.
  forecast.finish("a", 0);
  forecast.finish("b", 12);
  EXPECT_EQ(forecast.seconds_left({}, 2), 2);
  forecast.finish("c", 0);
  forecast.finish("d", 0);
  EXPECT_EQ(forecast.seconds_left({{"new", 1}}, 2), std::nullopt);
}

TEST(Forecast, ALoneFileSpreadsItsArchitecturesOverIdleSlots) {
  EXPECT_EQ(build::Forecast({{{"a", {100'000}}}}, 4).seconds_left({{"a", 5}}, 16), 20);
}

}  // namespace cuship::test
