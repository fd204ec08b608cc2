#include "checks/pin_check.hpp"

#include "cuda/arch_syntax.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

class PinCheck : public ::testing::Test {
 protected:
  PinCheck() { plan.pins.archs = cuda::parse_arch_list("80-real;86", {}); }

  /// The one finding for a project that compiles with `flags`.
  Finding finding_for(const std::string& flags) const {
    const Findings findings =
        checks::check_pins(plan,
                           {{scratch.path(), scratch / "k.cu", "k.o", split("nvcc -c k.cu " + flags, " ")}})
            .findings;
    EXPECT_THAT(rules_of(findings), ElementsAre("pin-changed"));
    return findings.at(0);
  }

  const Scratch scratch;
  plan::CompilePlan plan{.source = scratch.path(),
                         .variant = {.uses_cuda = true},
                         .workspace = {scratch.path()},
                         .pins = {.cuda = Version{{13, 0}}}};
};

TEST_F(PinCheck, NamesWhatWasLostAndAddedAndOffersToForceTheList) {
  const Finding finding = finding_for("-gencode=arch=compute_75,code=sm_75 -arch=sm_86");
  EXPECT_THAT(finding.message, HasSubstr("lost: 80-real; added: 75-real"));
  EXPECT_THAT(finding.fix, HasSubstr("force-archs: true"));
}

TEST_F(PinCheck, AsksForTheSpellingOfAVariableThatIsNamedAlready) {
  plan.variant.arch_variable = "CUDA_ARCH";
  EXPECT_THAT(finding_for("-arch=sm_80").fix,
              HasSubstr("show how CUDA_ARCH is written with `arch-spelling`"));
}

}  // namespace
}  // namespace cuship::test
