#include "launcher/largest_includes.hpp"

#include "support/support.hpp"

namespace cuship::test {
namespace {

TEST(LargestIncludes, FollowTheHeaderThatGivesMostOfTheText) {
  const auto included = [](const std::string& file, const std::string& text, const std::string& includer) {
    return "# 1 \"" + file + "\" 1 3\n" + text + "\n# 2 \"" + includer + "\" 2\n";
  };
  const std::string ours = included("small.h", std::string(500, 'x'), "ours.h") +
                           included("big.h", std::string(8000, 'x'), "ours.h");
  const std::string text = "# 0 \"k.cu\"\n" + included("first.h", std::string(1000, 'x'), "k.cu") +
                           included("ours.h", ours, "k.cu") + std::string(400, 'x');
  EXPECT_EQ(launcher::largest_includes(text, 8300).size(), 1);
  const auto chain = launcher::largest_includes(text, 100);
  ASSERT_EQ(chain.size(), 2);
  EXPECT_EQ(chain[0].file, "ours.h");
  EXPECT_EQ(chain[1].file, "big.h");
  EXPECT_NEAR(chain[1].share, 0.8, 0.01);
}

}  // namespace
}  // namespace cuship::test
