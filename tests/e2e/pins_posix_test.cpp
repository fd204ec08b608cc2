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

TEST(Pins, AVariableGetsTheListInItsOwnSpelling) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_kernel("set(CMAKE_CUDA_ARCHITECTURES OFF)",
                       "target_compile_options(k PRIVATE -arch=${CUDA_ARCH})");
  project.matrix("cuda: host, archs: [80], arch-variable: CUDA_ARCH, arch-spelling: sm_70");
  EXPECT_EQ(project.must_build().manifest(scratch)["variant"]["arch-spelling"], "sm_80");

  const auto plan_errors = [&](const std::string& keys) {
    project.matrix("cuda: host, archs: [80], " + keys);
    return scratch.cuship({"plan", "-m", "project/matrix.yaml"}).errors;
  };
  EXPECT_THAT(plan_errors("arch-variable: A, arch-spelling: torch"), HasSubstr("write an example"));
  EXPECT_THAT(plan_errors("arch-spelling: sm_80"), HasSubstr("add 'arch-variable'"));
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

TEST(Pins, ForceArchsOverrulesVariablesPropertiesAndFlags) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_kernel("string(APPEND CMAKE_CUDA_FLAGS \" -gencode arch=compute_75,code=sm_75\")", R"cmake(
add_library(linked SHARED k.cu)
set_target_properties(linked PROPERTIES CUDA_ARCHITECTURES 89 CUDA_SEPARABLE_COMPILATION ON)
install(TARGETS linked))cmake");
  project.matrix("cuda: host, archs: [86-real], gpus: [8.6], force-archs: true");
  const Built built = project.must_build();
  const Json manifest = Json::parse(read_file(scratch / built.variant["manifest"]));
  EXPECT_EQ(manifest["variant"]["force-archs"], true);
  EXPECT_THAT(built.rules(), Not(Contains("arch-missing")));
  for (const Json& file : manifest["coverage"]["files"]) {
    if (file["path"] != "lib/libk.so") continue;
    ASSERT_EQ(file["images"].size(), 1U);
    EXPECT_EQ(file["images"][0]["image"], "sm_86");
  }
  EXPECT_EQ(manifest["coverage"]["files"].size(), 2U);
}

TEST(Pins, ABuildSaysWhatItCouldNotSearchForGates) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_kernel("", R"cmake(
add_custom_command(OUTPUT own.o COMMAND env -u LD_PRELOAD ${CMAKE_CUDA_COMPILER}
                   -gencode=arch=compute_80,code=sm_80 -Xcompiler=-fPIC -c ${CMAKE_SOURCE_DIR}/own.cu -o own.o)
target_sources(k PRIVATE own.o))cmake");
  project.write("own.cu", "__global__ void own(int* p) { *p = 1; }\n");
  project.write(
      "k.cu", "#ifdef __CUDA_ARCH__\nconstexpr int arch = __CUDA_ARCH__;\n#endif\n__global__ void k() {}\n");
  project.matrix("cuda: host, archs: [80-real], accept: {rule: gate-crosed, reason: A slip}");
  const Built built = project.must_build({"-v"});
  EXPECT_EQ(built.manifest(scratch)["coverage"]["gates_searched"], false);
  EXPECT_THAT(built.messages, HasSubstr("k.cu:2: warning: could not follow this use of __CUDA_ARCH__"));
  EXPECT_THAT(built.messages, HasSubstr("did you mean 'gate-crossed'?"));
  EXPECT_THAT(built.messages, Not(HasSubstr("No gates were found")));
  EXPECT_EQ(built.misses(), 1);
}

}  // namespace cuship::test
