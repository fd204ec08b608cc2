#include "github/release_identity.hpp"

#include "support/support.hpp"

namespace cuship::test {

TEST(ReleaseIdentity, ATagMustEndInTheVersion) {
  for (const char* tag : {"v1.1", "v11.0", "v2.1.0", "v1.0-rc1", "0"})
    EXPECT_THAT(rules_of(github::check_tag_ends_in(tag, "1.0", Severity::error)), ElementsAre("tag-version"))
        << tag;
  for (const char* tag : {"1.0", "v1.0", "engine-1.0", "release/v1.0"})
    EXPECT_THAT(github::check_tag_ends_in(tag, "1.0", Severity::error), IsEmpty()) << tag;
  EXPECT_THAT(github::check_tag_ends_in("release/1.0", "release-1.0", Severity::error), IsEmpty());
}

TEST(ReleaseIdentity, AWheelMaySpellTheVersionAsPythonDoes) {
  for (const auto& [wheel, release] : Environment{{"1.0rc1", "1.0.0-RC.1"},
                                                  {"1.2.3+cu130", "1.2.3"},
                                                  {"2.0b2", "py3-2.0-beta2"},
                                                  {"2026.1.5", "2026.01.05"},
                                                  {"1.0.post1", "1.0-1"},
                                                  {"1.0.dev0", "1.0.dev"}})
    EXPECT_TRUE(github::is_same_python_version(wheel, release)) << wheel;
  for (const auto& [wheel, release] : Environment{{"1.0", "1.0-rc1"},
                                                  {"1.2.3", "11.2.3"},
                                                  {"1.0.1", "1.1"},
                                                  {"1.10", "1.1"},
                                                  {"1.0a1", "1.0b1"},
                                                  {"2.0.dev3+gabc", "2.0"}})
    EXPECT_FALSE(github::is_same_python_version(wheel, release)) << wheel;
}

}  // namespace cuship::test
