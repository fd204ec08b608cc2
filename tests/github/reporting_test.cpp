#include "github/runner.hpp"
#include "github/summary.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

TEST(Annotations, EscapeTextAndNameFilesFromTheWorkspace) {
  const Scratch scratch;
  const std::string file = to_text(scratch.write("src/a,b.cu", ""));
  Findings findings = {{"low-memory", "100%\r\n::error::x", "fix it", {file, 3, 7}},
                       {"action-copied", "m", "", {"<built-in>/p.yaml", 2}}};
  findings[0].rule = "a:b";
  findings[1].rule = "";
  EXPECT_THAT(
      github::annotation_lines(findings, scratch.path()),
      ElementsAre(
          "::warning title=a%3Ab,file=src/a%2Cb.cu,line=3,col=7::100%25%0D%0A::error::x%0AFix: fix it",
          "::notice title=cuship::<built-in>/p.yaml:2: m"));
}

TEST(Annotations, StayWithinGitHubsLimits) {
  Findings findings = {{"low-memory", join(Strings(3000, "\xC3\xA9"), "")}};
  for (int i = 0; i < 25; ++i) findings.push_back({"", std::to_string(i)});
  const Strings lines = github::annotation_lines(findings, ".");
  ASSERT_EQ(lines.size(), 11U);
  EXPECT_THAT(lines[9], HasSubstr("16 more"));
  EXPECT_LE(lines[10].size() - lines[10].rfind("::") - 2, 4096U);
  EXPECT_TRUE(lines[10].ends_with("\xC3\xA9..."));
}

TEST(Outputs, AValueCannotSetAnotherOutput) {
  EXPECT_EQ(github::outputs_text({{"a", "x<<y"}}), "a=x<<y\n");
  const Strings lines = split(github::outputs_text({{"a", "x\nb=y"}}), "\n");
  ASSERT_EQ(lines.size(), 4U);
  EXPECT_EQ(lines[0], "a<<" + lines[3]);
}

TEST(Summary, ShowsCoverageSizesTimesAndCudaHitsApart) {
  release::Outcome outcome;
  outcome.plan.stem = "p-1-v";
  outcome.audit = audit::Report{.gpus = {{.gpu = 90, .promised = true}}};
  outcome.archives = {{"dist/p-1-v.zip", 2'500'000, "abc"}};
  outcome.phases = {{"compile", 125}};
  outcome.cache = {.cuda = {0, 140}, .cpp = {735, 0}};
  outcome.slowest = {{"a|<img src=x>\n[b](c).cu", 74}};
  EXPECT_THAT(github::build_summary(outcome),
              AllOf(HasSubstr("9.0"), HasSubstr("| p-1-v.zip | 2.5 MB |"),
                    HasSubstr("| compile | 2 min 05 s |"), HasSubstr("| CUDA | 0% | 0 | 140 |"),
                    HasSubstr("| C and C++ | 100% |"), HasSubstr(R"(| a\|&lt;img src=x\> \[b\](c).cu |)")));
  EXPECT_EQ(github::build_outputs({outcome, outcome}).at("cuda-misses"), "280");
}

TEST(Summary, IsCutAtALineToFitGitHubsLimit) {
  EXPECT_EQ(github::fit_summary("a\nb\n", 1000), "a\nb\n");
  const std::string cut = github::fit_summary("first\n" + std::string(200, 'x') + "\n", (1 << 20) - 100);
  EXPECT_LE(cut.size(), 100U);
  EXPECT_THAT(cut, HasSubstr("first\n\nThe rest is in the log"));
  EXPECT_EQ(github::fit_summary("more", 1 << 20), "");
}

}  // namespace
}  // namespace cuship::test
