// What `build` and `audit` learn from a project's real compile commands.

#include "e2e/audit_command.hpp"
#include "e2e/project.hpp"

namespace cuship::test {
namespace {

class SourceChecks : public AuditCommand {
 protected:
  Json audit_project(Strings arguments, int status) const {
    arguments.insert(arguments.end(), {"-m", "project/matrix.yaml"});
    return audit(arguments, status);
  }

  Project project{scratch};
};

TEST_F(SourceChecks, FindsAGateInAHeaderThatTheBuildGenerates) {
  project.small_kernel(
      "",
      R"(add_custom_command(OUTPUT tuned.cuh COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_SOURCE_DIR}/tuned.in tuned.cuh)
target_sources(k PRIVATE tuned.cuh)
target_include_directories(k PRIVATE ${CMAKE_BINARY_DIR}))");
  project.write("tuned.in", "\n#if __CUDA_ARCH__ >= 800\n#define TILE 64\n#else\n#define TILE 32\n#endif\n");
  project.write("k.cu", "#include \"tuned.cuh\"\n__global__ void k(int* p) { *p = TILE; }\n");
  project.matrix("cuda: host, archs: [75-virtual], gpus: [T4, A100]");
  const Built built = project.build();
  EXPECT_EQ(built.status, 1);
  EXPECT_THAT(said(built.variant, "gate-crossed"), ElementsAre(HasSubstr("tuned.cuh:2")));
  EXPECT_THAT(built.variant.at("archives"), IsEmpty());
}

TEST_F(SourceChecks, AGateCountsOnlyForTheLibraryThatItReaches) {
  project.cmake("CUDA", R"(add_library(gated SHARED gated.cu)
set_target_properties(gated PROPERTIES CUDA_ARCHITECTURES "75-virtual;80-virtual")
add_library(plain SHARED plain.cu)
install(TARGETS gated plain))");
  project.write("gated.cu",
                "__global__ void gated(int* p) {\n#if __CUDA_ARCH__ >= 800\n*p = 1;\n#endif\n}\n");
  project.write("plain.cu", "__global__ void plain(int* p) { *p = 1; }\n");
  project.matrix(
      "cuda: host, archs: [75-virtual], file-archs: {gated.cu: [75-virtual, 80-virtual]}, gpus: [A100]");
  const Built built = project.must_build({"--strict"});
  EXPECT_THAT(built.rules(), Not(Contains("gate-crossed")));
}

TEST_F(SourceChecks, RefusesCodeForTheBuildMachinesCpuInAnyBuild) {
  project.small_program("target_compile_options(app PRIVATE -march=native)");
  EXPECT_THAT(project.build().messages, HasSubstr("error: -march=native"));
  const std::string command = "stage: app, command: [g++, -march=native, -Iinclude, main.cpp, -o, app]";
  project.matrix(command);
  EXPECT_THAT(project.build().messages, HasSubstr("error: -march=native"));
  project.matrix(command + ", accept: {rule: native-cpu, reason: r}");
  project.must_build();
}

TEST_F(SourceChecks, AnAuditFindsTheGatesOfAFindCudaProject) {
  project.cmake(
      "CXX",
      "find_package(CUDA "
      "REQUIRED)\ninclude_directories(include)\nadd_definitions(-DFAST)\ncuda_add_library(k SHARED k.cu)");
  project.write("include/tile.h",
                "#if defined(FAST) && __CUDA_ARCH__ >= 900\n#define TILE 2\n#else\n#define TILE 1\n#endif\n");
  project.write("k.cu", "#include <tile.h>\n__global__ void k(int* p) { *p = TILE; }\n");
  project.matrix("cuda: host, archs: [80-virtual], gpus: [A100, H100]");
  const Json report = audit_project({}, 1);
  EXPECT_THAT(verdicts(report), ElementsAre("error gate-crossed"));
  EXPECT_THAT(said(report, "gate-crossed"), ElementsAre(HasSubstr("include/tile.h:1")));
}

TEST_F(SourceChecks, SuggestsAListThatTheProjectKeeps) {
  project.small_kernel(R"(list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "^120(-.*)?$" "120a\\1"))");
  project.write("k.cu", "__global__ void k(int* p) {\n#if __CUDA_ARCH__ >= 1200\n*p = 1;\n#endif\n}\n");
  project.matrix("cuda: host, archs: [89-virtual], gpus: [L4, RTX 5090]");
  const Json suggestion = audit_project({"--suggest"}, 1)["variants"][0]["suggestion"];
  EXPECT_EQ(suggestion["archs"], Json({"89-virtual", "120a-virtual"}));
  EXPECT_EQ(suggestion["native_archs"], Json({"89-real", "120a-real"}));
  project.matrix("cuda: host, gpus: [L4, RTX 5090], archs: " + suggestion["archs"].dump());
  project.must_build({"--strict"});
}

TEST_F(SourceChecks, AnAuditSearchesEvenIfEveryPromisedGpuRunsItsOwnCode) {
  project.small_kernel();
  project.write("k.cu", "__global__ void k(int* p) {\n#if __CUDA_ARCH__ >= 860\n*p = 1;\n#endif\n}\n");
  project.matrix("cuda: host, archs: [80-real, 86-real], gpus: [A100, A10]");
  EXPECT_EQ(audit_project({"--suggest"}, 0)["variants"][0]["suggestion"]["archs"].size(), 2U);
  EXPECT_THAT(scratch.cuship({"audit", "-m", "project/matrix.yaml"}).output,
              HasSubstr("Code changes at __CUDA_ARCH__ 860"));
}

TEST_F(SourceChecks, TheTableSaysWhenTheProjectCouldNotBeConfigured) {
  project.small_kernel("message(FATAL_ERROR \"no SDK\")");
  project.matrix("cuda: host, archs: [80-real], gpus: [A100]");
  EXPECT_THAT(statuses(audit_project({}, 1)), Contains("8.0 unknown"));
  EXPECT_THAT(scratch.cuship({"audit", "-m", "project/matrix.yaml"}).output,
              ::testing::ContainsRegex("A100, A30 +unchecked"));
}

}  // namespace
}  // namespace cuship::test
