#include "audit/scan/package.hpp"

#include "support/support.hpp"

namespace cuship::test {
namespace {

/// The releases from 2.8 to 3.0 that a requirement allows.
std::string admitted_releases(const std::string& versions) {
  Strings releases = {"2.8", "2.9", "2.10", "3.0"};
  std::erase_if(releases, [&](const std::string& release) {
    return !audit::read_requirement("torch" + versions).admits(Version::parse(release).value());
  });
  return join(releases, " ");
}

TEST(Requirement, AdmitsAReleaseIfSomeVersionOfItWould) {
  for (const auto& [versions, releases] : Environment{{"", "2.8 2.9 2.10 3.0"},
                                                      {"==2.9.*", "2.9"},
                                                      {"==2.9.1+cu130", "2.9"},
                                                      {"==2.*", "2.8 2.9 2.10"},
                                                      {"~=2.9", "2.9 2.10"},
                                                      {"~=2.9.0", "2.9"},
                                                      {" (>=2.9.1, <2.10)", "2.9"},
                                                      {"<2.9.1", "2.8 2.9"},
                                                      {"<=2.9", "2.8 2.9"},
                                                      {">2.9", "2.9 2.10 3.0"},
                                                      {"!=2.9.*,!=2.10.0", "2.8 2.10 3.0"}}) {
    EXPECT_EQ(admitted_releases(versions), releases) << versions;
  }
}

}  // namespace
}  // namespace cuship::test
