// What a project does to the pinned list, and what `build` makes of it.

#include "e2e/project.hpp"

namespace cuship::test {

TEST(Pins, AForcedListStopsTheBuildUntilItsVariableIsNamed) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_kernel(
      "set(P_CUDA_ARCHITECTURES 75-virtual CACHE STRING \"\")\nset(CMAKE_CUDA_ARCHITECTURES "
      "${P_CUDA_ARCHITECTURES})");
  project.matrix("cuda: host, archs: [80-virtual]");
  const Built forced = project.build();
  EXPECT_EQ(forced.status, 1);
  EXPECT_THAT(forced.messages, HasSubstr("lost: 80-virtual; added: 75-virtual"));
  EXPECT_THAT(forced.messages, HasSubstr("arch-variable: P_CUDA_ARCHITECTURES"));
  EXPECT_FALSE(forced.variant["timings"].contains("compile"));
  EXPECT_FALSE(fs::exists(scratch / "dist"));

  project.matrix("cuda: host, archs: [80-virtual], arch-variable: P_CUDA_ARCHITECTURES");
  EXPECT_EQ(project.build().status, 0);
}

TEST(Pins, ARewrittenListIsJudgedByWhatIsReallyCompiled) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_kernel("string(REPLACE 120 120a CMAKE_CUDA_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES})");
  project.matrix("cuda: host, archs: [120-real], gpus: ['12.0', '12.1']");
  const Built lost = project.build();
  EXPECT_EQ(lost.status, 1);
  EXPECT_THAT(lost.messages, HasSubstr("lost: 120-real; added: 120a-real"));
  EXPECT_THAT(lost.messages, HasSubstr("12.1"));

  project.matrix(
      "cuda: host, archs: [120-real], gpus: ['12.0'], accept: [{rule: pin-changed, reason: it needs 120a}]");
  EXPECT_THAT(project.must_build().messages, HasSubstr("it needs 120a"));
}

TEST(Pins, AGateThatAPromisedGpuCrossesStopsTheBuildBeforeItCompiles) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_kernel();
  project.write(
      "k.cu",
      "#define AMPERE 800\n__global__ void k(int* p) {\n#if __CUDA_ARCH__ >= AMPERE\n*p = 1;\n#endif\n}\n");
  project.matrix("cuda: host, archs: [75-virtual], gpus: [H100]");
  const Built built = project.build();
  EXPECT_EQ(built.status, 1);
  EXPECT_THAT(built.messages, HasSubstr("k.cu:3"));
  EXPECT_FALSE(built.variant["timings"].contains("compile"));
}

TEST(Pins, FamilyTargetsOwnFlagsAndCompressionReachTheDeviceLink) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_kernel("set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)");
  project.write("k.cu", "__global__ void k(int* p) { *p = FROM_ENV + FROM_CMAKE + FROM_KEY; }\n");
  project.matrix(
      "cuda: host, archs: [120f-real], gpus: ['12.1'], cuda-flags: [-DFROM_KEY=1], cmake: {CMAKE_CUDA_FLAGS: "
      "-DFROM_CMAKE=2}");
  project.commit();
  const Built built = project.must_build({"--verbose"}, {{"CUDAFLAGS", "-DFROM_ENV=3"}});
  const std::string audit =
      scratch.cuship({"audit", to_text(built.workspace() / "stage"), "--gpus", "12.1", "--json"}).output;
  EXPECT_EQ(Json::parse(audit)["gpus"][0]["image"], "sm_120f");
  const std::string link = scratch.must_run({"ninja", "-C", to_text(built.workspace() / "build"), "-t",
                                             "commands", "-s", "CMakeFiles/k.dir/cmake_device_link.o"});
  EXPECT_THAT(link, HasSubstr("-compress-mode=size"));
  // The device link is deterministic too, and the record carries CUDAFLAGS.
  const ProcessResult again = scratch.cuship({"reproduce", built.variant["manifest"], "--source", "project"});
  EXPECT_EQ(again.output, "identical\n") << again.errors;
}

TEST(Pins, AProjectMayOverwriteItsFlagsAndAskForCpp20) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_kernel(
      "set(CMAKE_CUDA_FLAGS -lineinfo)\nset(CMAKE_CUDA_STANDARD 20)\nset(CMAKE_CUDA_STANDARD_REQUIRED ON)");
  project.write("k.cu", "consteval int one() { return 1; }\n__global__ void k() {}\n");
  project.matrix("cuda: host, archs: [80-real]");
  const Built built = project.must_build();
  EXPECT_THAT(read_file(built.workspace() / "build/compile_commands.json"), HasSubstr("-compress-mode=size"));
  EXPECT_THAT(built.rules(), Not(Contains("compression-changed")));
}

TEST(Pins, ACudaVariantThatCompilesNoCudaFails) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program();
  project.matrix("cuda: host, archs: [80-virtual], cmake: {USE_CUDDA: ON}");
  const Built built = project.build();
  EXPECT_EQ(built.status, 1);
  EXPECT_THAT(built.messages, HasSubstr("compiles nothing with nvcc"));
  EXPECT_THAT(built.messages, HasSubstr("the project never reads USE_CUDDA"));
}

TEST(Pins, AnotherToolkitNeverStandsIn) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_kernel();
  project.matrix("cuda: '12.5', archs: [80]");
  const Built built = project.build();
  EXPECT_NE(built.status, 0);
  EXPECT_THAT(built.messages, HasSubstr("12.5"));
  EXPECT_THAT(built.variant["timings"], IsEmpty());
  EXPECT_EQ(scratch.cuship({"plan", "-m", "project/matrix.yaml"}, {{"PATH", "/nowhere"}}).exit_code, 0);
}

TEST(Pins, AMakefileGetsTheListAndTheCacheAndIsAuditedAlike) {
  const Scratch scratch;
  const Project project(scratch);
  project.write("k.cu", "__global__ void k(int* p) {\n#if __CUDA_ARCH__ >= 800\n*p = 1;\n#endif\n}\n");
  const auto makefile = [&](const std::string& archs) {
    project.write("Makefile", "NVCC ?= nvcc\nlibk.so: k.o\n\tg++ -shared -o $@ $<\nk.o: k.cu\n\t$(NVCC) " +
                                  archs + " -Xcompiler -fPIC -c -o $@ $<\n");
  };
  makefile("$(NVCC_GENCODE)");
  project.write("k.o", "\177ELF left over from an earlier build");
  project.matrix("cuda: host, archs: [80-real], gpus: [A100], command: make, stage: [libk.so]");
  EXPECT_EQ(project.must_build().misses(), 1);
  EXPECT_EQ(project.must_build().hits(), 1);
  EXPECT_FALSE(fs::exists(project.path() / "libk.so"));

  makefile("-arch=compute_75");
  const Built ignored = project.build();
  EXPECT_EQ(ignored.status, 1);
  EXPECT_THAT(ignored.rules(), Contains("arch-missing"));
  EXPECT_THAT(ignored.messages, HasSubstr("k.cu:2"));
}

}  // namespace cuship::test
