#include "cuda/gpus.hpp"

#include "support/support.hpp"

namespace cuship::cuda {
namespace {

using namespace test;

void expect_capabilities(const std::map<int, Strings>& names) {
  for (const auto& [capability, list] : names) {
    for (const std::string& name : list) EXPECT_EQ(resolve_gpu(name), capability) << name;
  }
}

TEST(GpuNames, AsNvidiaSmiPrintsThem) {
  expect_capabilities({
      {52, {"GeForce GTX TITAN X", "Tesla M60"}},
      {60, {"Tesla P100-PCIE-16GB"}},
      {61,
       {"NVIDIA GeForce GTX 1080 Ti", "NVIDIA TITAN X (Pascal)", "NVIDIA TITAN Xp", "GeForce GTX 1060 6GB"}},
      {70, {"Tesla V100-SXM2-16GB", "Tesla V100S-PCIE-32GB"}},
      {75,
       {"Tesla T4", "Quadro RTX 6000", "NVIDIA T400 4GB", "NVIDIA GeForce RTX 2080 with Max-Q Design",
        "NVIDIA TITAN RTX"}},
      {80, {"NVIDIA A100-SXM4-80GB", "NVIDIA A100 80GB PCIe", "NVIDIA A100-SXM4-40GB MIG 1g.5gb"}},
      {86,
       {"NVIDIA RTX A6000", "NVIDIA A10G", "NVIDIA GeForce RTX 3050 Ti Laptop GPU",
        "NVIDIA GeForce RTX 2050"}},
      {87, {"Orin (nvgpu)"}},
      {89,
       {"NVIDIA GeForce RTX 4070 Ti SUPER", "NVIDIA RTX 6000 Ada Generation",
        "NVIDIA RTX 4000 SFF Ada Generation", "NVIDIA L40S"}},
      {90, {"NVIDIA H100 80GB HBM3", "NVIDIA H200 NVL", "NVIDIA GH200 480GB", "NVIDIA GH200 144G HBM3e"}},
      {103, {"NVIDIA B300 SXM6 AC"}},
      {110, {"NVIDIA Thor"}},
      {120, {"NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition", "NVIDIA GeForce RTX 5090 D"}},
      {121, {"NVIDIA GB10"}},
  });
}

TEST(GpuNames, AsPeopleWriteThem) {
  expect_capabilities({{53, {"Jetson Nano"}},
                       {75, {"t4", "T400", "7.5", "sm_75", "75"}},
                       {80, {"A100"}},
                       {86, {"A10", "a6000", "rtx3080ti"}},
                       {87, {"Jetson Orin Nano"}},
                       {89, {"4090", "RTX 4090", "rtx4090", "RTX 6000 Ada"}},
                       {110, {"T4000"}},
                       {120, {"RTX PRO 6000 Blackwell", "RTX PRO 6000", "12.0"}}});
}

TEST(GpuNames, AnAmbiguousNameListsItsCandidates) {
  const Error error = error_from([] { resolve_gpu("RTX 6000"); });
  EXPECT_EQ(error.failure(), Failure::input);
  for (const char* candidate :
       {"Quadro RTX 6000 (7.5)", "RTX 6000 Ada (8.9)", "RTX PRO 6000 Blackwell (12.0)"}) {
    EXPECT_THAT(error.what(), HasSubstr(candidate));
  }
  EXPECT_THAT(error_from([] { resolve_gpu("TITAN X"); }).what(), HasSubstr("ambiguous"));
}

TEST(GpuNames, AnUnknownNameIsNeverTakenForANearOne) {
  for (const char* name :
       {"RTX 4099", "H1000", "A100 H100", "GTX 4090", "RTX", "NVIDIA", "", "Ampere", "8.10"}) {
    EXPECT_EQ(error_from([&] { resolve_gpu(name); }).failure(), Failure::input) << name;
  }
  EXPECT_THAT(error_from([] { resolve_gpu("RTX 4099"); }).findings().at(0).fix,
              HasSubstr("GeForce RTX 4090 (8.9)"));
}

TEST(GpuNames, OnlyAFutureCapabilityMayBeUnknown) {
  EXPECT_EQ(resolve_gpu("13.0"), 130);
  EXPECT_THAT(error_from([] { resolve_gpu("8.5"); }).what(), HasSubstr("8.5"));
}

TEST(GpuNames, AListIsSortedAndReportsEveryMistake) {
  EXPECT_THAT(resolve_gpus({"H100", "T4", "9.0"}), ElementsAre(75, 90));
  EXPECT_EQ(error_from([] { resolve_gpus({"H1000", "T4", "RTX 6000"}); }).findings().size(), 2U);
}

}  // namespace
}  // namespace cuship::cuda
