#include "base/quoting.hpp"

#include "support/support.hpp"

namespace cuship::test {

TEST(WindowsQuoting, SplitsAsTheCRuntimeDoes) {
  EXPECT_THAT(windows_words(R"("a b c" d e)"), ElementsAre("a b c", "d", "e"));
  EXPECT_EQ(windows_words(R"("ab\"c" "\\" d)"), (Strings{"ab\"c", "\\", "d"}));
  EXPECT_EQ(windows_words(R"(a\\\b d"e f"g h)"), (Strings{R"(a\\\b)", "de fg", "h"}));
  EXPECT_EQ(windows_words(R"(a\\\"b c d)"), (Strings{"a\\\"b", "c", "d"}));
  EXPECT_EQ(windows_words(R"(a\\\\"b c" d e)"), (Strings{R"(a\\b c)", "d", "e"}));
  EXPECT_EQ(windows_words(R"(a"b"" c d)"), (Strings{"ab\" c d"}));
}

TEST(WindowsQuoting, EveryShortWordSurvivesARoundTrip) {
  Strings words = {""};
  for (std::size_t i = 0; words[i].size() < 5; ++i) {
    for (const char c : std::string("a \\\"")) words.push_back(words[i] + c);
  }
  EXPECT_EQ(windows_words(windows_line(words)), words);
  EXPECT_EQ(windows_line({"C:\\cmake.exe", "-DA=75;80"}), "C:\\cmake.exe \"-DA=75;80\"");
}

}  // namespace cuship::test
