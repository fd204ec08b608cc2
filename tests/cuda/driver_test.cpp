#include "cuda/driver.hpp"

#include "cuda/arch_syntax.hpp"
#include "cuda/gpus.hpp"
#include "cuda/toolkits.hpp"
#include "support/support.hpp"

namespace cuship::cuda {
namespace {

std::string gpus_running(std::string_view entry) {
  Strings names;
  for (const GpuFacts& gpu : known_gpus()) {
    if (runs_on(targets_of(parse_arch_list(entry)).at(0), gpu.capability))
      names.push_back(capability_text(gpu.capability));
  }
  return join(names, " ");
}

TEST(Driver, ACubinRunsOnLaterGpusOfItsMajorVersion) {
  EXPECT_EQ(gpus_running("80-real"), "8.0 8.6 8.9");
  EXPECT_EQ(gpus_running("86-real"), "8.6 8.9");
  EXPECT_EQ(gpus_running("120-real"), "12.0 12.1");
}

TEST(Driver, TegraSharesNoCubins) {
  EXPECT_EQ(gpus_running("87-real"), "8.7");
  EXPECT_EQ(gpus_running("70-real"), "7.0 7.5");
  EXPECT_EQ(gpus_running("72-real"), "7.2");
  EXPECT_EQ(gpus_running("101-real"), "10.1");
}

TEST(Driver, SuffixesNarrowBothKindsOfImage) {
  for (const std::string kind : {"-real", "-virtual"}) {
    EXPECT_EQ(gpus_running("90a" + kind), "9.0");
    EXPECT_EQ(gpus_running("120a" + kind), "12.0");
    EXPECT_EQ(gpus_running("100f" + kind), "10.0 10.3 10.7");
    EXPECT_EQ(gpus_running("103f" + kind), "10.3 10.7");
    EXPECT_EQ(gpus_running("120f" + kind), "12.0 12.1");
  }
}

TEST(Driver, PlainPtxRunsOnlyForward) { EXPECT_EQ(gpus_running("103-virtual"), "10.3 10.7 11.0 12.0 12.1"); }

TEST(Driver, AnUnknownCapabilityGetsNoCubinOfItsNeighbours) {
  EXPECT_EQ(choose_image(targets_of(parse_arch_list("120-real;121f-real;90-virtual")), 125), 2U);
}

int needed_driver(ImageKind kind, const char* toolkit, bool zstd = false, Os os = Os::linux_os) {
  return driver_need(kind, Version::parse(toolkit), std::nullopt, zstd, os).driver;
}

TEST(Driver, NativeCodeNeedsOnlyTheMajorVersionsDriver) {
  EXPECT_EQ(needed_driver(ImageKind::cubin, "11.8"), 450);
  EXPECT_EQ(needed_driver(ImageKind::cubin, "12.9"), 525);
  EXPECT_EQ(needed_driver(ImageKind::cubin, "13.3"), 580);
  EXPECT_EQ(needed_driver(ImageKind::cubin, "12.4", false, Os::windows), 527);
}

TEST(Driver, PtxNeedsTheDriverThatIntroducedItsVersion) {
  EXPECT_EQ(needed_driver(ImageKind::ptx, "12.4"), 550);
  EXPECT_EQ(needed_driver(ImageKind::ptx, "12.6"), 555);  // It kept the PTX of 12.5.
  EXPECT_EQ(needed_driver(ImageKind::ptx, "12.4", false, Os::windows), 551);
  EXPECT_EQ(driver_need(ImageKind::ptx, Version{{13, 0}}, Version{{9, 1}}, false, Os::linux_os).driver, 590);
}

TEST(Driver, PtxBeyondTheTableNeedsMoreThanAnyKnownDriver) {
  const int newest = known_toolkits().back().linux_driver;
  EXPECT_GT(needed_driver(ImageKind::ptx, "13.99"), newest);
  EXPECT_GT(needed_driver(ImageKind::cubin, "14.0"), newest);
  EXPECT_GT(driver_need(ImageKind::ptx, {}, Version{{99, 0}}, false, Os::linux_os).driver, newest);
}

TEST(Driver, ZstdLiftsOnlyCuda12) {
  EXPECT_EQ(needed_driver(ImageKind::cubin, "12.8", true), 550);
  EXPECT_EQ(needed_driver(ImageKind::cubin, "13.0", true), 580);
  EXPECT_EQ(needed_driver(ImageKind::ptx, "12.8", true), 570);
}

TEST(ToolkitTable, TheTableIsInOrderAndNamesOnlyKnownGpus) {
  const ToolkitFacts* before = nullptr;
  for (const ToolkitFacts& facts : known_toolkits()) {
    EXPECT_TRUE(before == nullptr || (before->version < facts.version && before->ptx_isa <= facts.ptx_isa &&
                                      before->linux_driver < facts.linux_driver));
    EXPECT_TRUE(has(facts.targets, facts.default_target));
    for (const Arch arch : facts.targets) EXPECT_NE(find_gpu_facts(arch.number), nullptr) << arch.number;
    before = &facts;
  }
}

}  // namespace
}  // namespace cuship::cuda
