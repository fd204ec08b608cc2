// Promises for releases in which not every file serves every GPU, and for files that were built elsewhere.

#include "e2e/audit_command.hpp"
#include "e2e/project.hpp"

namespace cuship::test {
namespace {

using ::testing::AllOf;
using AuditOfLayouts = AuditCommand;

TEST_F(AuditOfLayouts, AFileWithItsOwnListHidesNoGapInAnother) {
  const Project project(scratch);
  project.cmake("CUDA", R"(add_library(k SHARED common.cu copy.cu norm.cu sm90.cu)
set_target_properties(k PROPERTIES CUDA_ARCHITECTURES OFF)
set(both -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90)
set(hopper -gencode=arch=compute_90a,code=sm_90a)
set_source_files_properties(common.cu copy.cu PROPERTIES COMPILE_OPTIONS "${both}")
set_source_files_properties(norm.cu PROPERTIES COMPILE_OPTIONS "${${NORM}}")
set_source_files_properties(sm90.cu PROPERTIES COMPILE_OPTIONS "${hopper}")
install(TARGETS k))");
  for (const std::string name : {"common", "copy", "norm", "sm90"})
    project.write(name + ".cu", "__global__ void " + name + "_kernel(int* p) { *p = 1; }\n");
  const std::string promise = "cuda: host, archs: [80-real, 90-real], gpus: [A100, H100], ";
  const std::string declared = promise + "file-archs: {sm90.cu: [90a-real]}, ";

  project.matrix(declared + "cmake: {NORM: both}");
  const Built sound = project.must_build({"--strict"});
  EXPECT_THAT(statuses(sound.variant), ::testing::IsSupersetOf({"8.0 native", "9.0 native"}));

  project.matrix(declared + "cmake: {NORM: hopper}, accept: [{rule: pin-changed, reason: r}]");
  const Built gap = project.build();
  EXPECT_EQ(gap.status, 1);
  EXPECT_THAT(said(gap.variant, "gpu-uncovered"),
              ElementsAre(AllOf(HasSubstr("norm.cu"), Not(HasSubstr("sm90.cu")))));

  project.matrix(promise +
                 "cmake: {NORM: hopper}, accept: [{rule: pin-changed, reason: r}, "
                 "{rule: arch-missing, reason: r}, {rule: gpu-uncovered, file: libk.so, reason: r}]");
  EXPECT_THAT(said(project.must_build().variant, "accept-broad"), ElementsAre(HasSubstr("norm.cu, sm90.cu")));
  EXPECT_EQ(project.build({"--strict"}).status, 1);
}

TEST_F(AuditOfLayouts, OneOfTheAlternativesIsEnoughForEachGpu) {
  write_kernel("k");
  for (const std::string arch : {"80", "90"}) {
    make("nvcc -shared -Xcompiler -fPIC -gencode arch=compute_" + arch + ",code=sm_" + arch +
         " k.cu -o rel/lib/libk" + arch + ".so");
  }
  audit({"rel", "--gpus", "A100,H100"}, 1);
  EXPECT_THAT(statuses(audit({"rel", "--gpus", "T4,A100,H100", "--alternatives", "libk*.so"}, 1)),
              ElementsAre("7.5 none", "8.0 native", "9.0 native"));
  write_matrix(
      R"(  - {name: v, cuda: "13.0", archs: [80-real, 90-real], gpus: [A100, H100], alternatives: [libk*.so]})");
  EXPECT_THAT(verdicts(audit({"rel", "--variant", "v"}, 0)), IsEmpty());

  fs::copy_file(scratch / "rel/lib/libk90.so", scratch / "rel/lib/libother.so");
  EXPECT_THAT(said(audit({"rel", "--variant", "v"}, 1), "gpu-uncovered"),
              ElementsAre(HasSubstr("libother.so")));
}

TEST_F(AuditOfLayouts, HoldsFilesToAVariantOrAProfile) {
  write_kernel("k");
  make("nvcc -fatbin -gencode arch=compute_80,code=[sm_80,compute_80] k.cu");
  write_matrix(R"(
  - {name: wide, cuda: "13.0", archs: [75, 80], gpus: [T4, A100]}
  - {name: lenient, cuda: "13.0", archs: [80], gpus: [T4], accept: [{rule: gpu-uncovered, reason: soon}]}
  - {name: old, cuda: "13.0", archs: [80], gpus: [A100], min-driver: 550}
)");
  EXPECT_THAT(verdicts(audit({"k.fatbin", "--variant", "wide"}, 1)), ElementsAre("error gpu-uncovered"));
  EXPECT_THAT(said(audit({"k.fatbin", "--variant", "lenient"}, 0), "gpu-uncovered"),
              ElementsAre(HasSubstr("soon")));
  EXPECT_THAT(verdicts(audit({"k.fatbin", "--variant", "old"}, 1)), ElementsAre("error toolkit-driver"));
  audit({"k.fatbin", "--variant", "wide,old"}, 2);

  const Strings held = {"k.fatbin", "--profile", "datacenter", "--accept", "gpu-uncovered"};
  EXPECT_THAT(said(audit({"k.fatbin", "--profile", "datacenter"}, 1), "gpu-uncovered"),
              ElementsAre(HasSubstr("7.5")));
  EXPECT_THAT(verdicts(audit(held, 0)), Contains("warning feature-level"));
  Strings strict = held;
  strict.emplace_back("--strict");
  EXPECT_THAT(verdicts(audit(strict, 1)), Contains("error strict"));
  audit({"k.fatbin", "--gpus", "T4", "--accept", "gpu-uncovered:other.*"}, 1);
}

TEST_F(AuditOfLayouts, FortyFiveProgramsFitTwoScreensAndJsonKeepsEverything) {
  write_kernel("k");
  make("nvcc -shared -Xcompiler -fPIC -arch=sm_80 -cudart shared k.cu -o k.so");
  for (int i = 0; i < 45; ++i)
    fs::copy_file(scratch / "k.so", scratch / ("rel/lib/libk" + std::to_string(i) + ".so"));
  make("tar -cf a-package-with-a-long-name.tar -C rel lib");
  const ProcessResult result = scratch.cuship({"audit", "a-package-with-a-long-name.tar"});
  const Strings errors = split(result.errors, "\n");
  EXPECT_LE(split(result.output, "\n").size() + errors.size(), 48U) << result.output << result.errors;
  EXPECT_THAT(result.output, HasSubstr("No code for 5.0, 5.2, 6.0, 6.1, 7.0, 7.5."));
  EXPECT_THAT(result.errors, AllOf(HasSubstr("44 other files"), Not(HasSubstr("a-long-name")),
                                   Not(HasSubstr("feature-level"))));
  EXPECT_THAT(errors.at(errors.size() - 2), HasSubstr("error: "));

  const std::size_t all =
      said(audit({"a-package-with-a-long-name.tar", "--gpus", "H100"}, 1), "feature-level").size();
  EXPECT_GE(all, 45U);
  EXPECT_GE(
      split(scratch.cuship({"audit", "a-package-with-a-long-name.tar", "--gpus", "H100", "--verbose"}).errors,
            "\n")
          .size(),
      all);
}

}  // namespace
}  // namespace cuship::test
