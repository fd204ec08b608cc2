#include "monitor/causes.hpp"
#include "support/support.hpp"

namespace cuship::test {

TEST(Causes, NameWhatChanged) {
  const launcher::CompileInputs before{"key",
                                       "compiler",
                                       "commands",
                                       "text",
                                       {{"src/k.cu", "1"}, {"/tmp/one/a.h", "2"}},
                                       {{"-DCOMMIT", "3"}},
                                       {"80-real"}};
  const auto cause = [&](const std::function<void(launcher::CompileInputs&)>& change) {
    launcher::CompileInputs now = before;
    now.key = "another";
    change(now);
    return monitor::what_changed(before, now);
  };
  EXPECT_EQ(monitor::what_changed(before, before), "its entry is gone from the cache, or damaged");
  EXPECT_EQ(cause([](auto& now) { now.compiler = now.files["src/k.cu"] = "new"; }), "the compiler changed");
  EXPECT_EQ(cause([](auto& now) { now.options["-DCOMMIT"] = "4"; }), "flag -DCOMMIT changed");
  EXPECT_EQ(cause([](auto& now) { now.options.clear(); }), "flag -DCOMMIT removed");
  EXPECT_EQ(cause([](auto& now) {
              now.archs = {"80", "90-virtual"};
            }),
            "new architecture 90, architecture 80 changed");
  EXPECT_EQ(cause([](auto& now) { now.files["b.h"] = "5"; }), "now includes b.h");
  EXPECT_EQ(cause([](auto& now) {
              now.files = {{"src/k.cu", "1"}, {"/tmp/two/a.h", "2"}};
            }),
            "its headers are in other folders");
  EXPECT_EQ(cause([](auto& now) { now.text = "new"; }), "the same files preprocess to other text");
}

TEST(Causes, TheOneOfMostFilesComesFirst) {
  const auto causes = monitor::grouped_by_cause({{"a", "rare"}, {"b", "common"}, {"c", "common"}});
  ASSERT_EQ(causes.size(), 2);
  EXPECT_EQ(causes[0].why, "common");
  EXPECT_THAT(causes[0].files, ElementsAre("b", "c"));
  EXPECT_EQ(monitor::some_of({"a", "b", "c", "d", "e"}), "a, b, c and 2 more");
}

}  // namespace cuship::test
