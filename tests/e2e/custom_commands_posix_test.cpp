// CMake projects that start nvcc by themselves, and languages that cuship does not cache.

#include "e2e/project.hpp"

namespace cuship::test {
namespace {

constexpr const char* gated_at_800 =
    "__global__ void k(int* p) {\n#if __CUDA_ARCH__ >= 800\n*p = 1;\n#endif\n}\n";

void use_find_cuda(const Project& project, const std::string& options) {
  project.write("k.cu", gated_at_800);
  project.cmake("CXX", "find_package(CUDA REQUIRED)\ncuda_add_library(k SHARED k.cu " + options +
                           ")\ninstall(TARGETS k)");
}

}  // namespace

TEST(CustomCommands, FindCudaIsCheckedForcedAndCached) {
  const Scratch scratch;
  const Project project(scratch);
  use_find_cuda(project, "OPTIONS -arch=compute_75");
  project.matrix("cuda: host, archs: [80-real], gpus: [A100]");
  const Built own_list = project.build();
  EXPECT_EQ(own_list.status, 1);
  EXPECT_THAT(own_list.messages, HasSubstr("k.cu would be compiled for 75-virtual"));

  project.matrix("cuda: host, archs: [80-real], gpus: [A100, A10], force-archs: true");
  const Built forced = project.must_build({"-v"});
  EXPECT_THAT(forced.rules(), IsEmpty());
  EXPECT_THAT(forced.messages, HasSubstr("Code changes at __CUDA_ARCH__ 800"));
  const Built again = project.must_build();
  EXPECT_EQ(again.hits(), 1);
  EXPECT_EQ(again.sha256(), forced.sha256());
}

TEST(CustomCommands, FindCudaGetsTheChosenToolkitAndTheListWhereItHasNone) {
  const Scratch scratch;
  const Project project(scratch);
  use_find_cuda(project, "");
  project.matrix("cuda: '12.4', archs: [80-real], gpus: [A100]");
  EXPECT_THAT(project.must_build({}, {{"CUDAToolkit_ROOT", to_text(cuda_12_4())}}).rules(), IsEmpty());
}

TEST(CustomCommands, AFatbinBesideATargetIsForcedCachedAndSearched) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_kernel("",
                       "add_custom_target(more ALL $ENV{CUDACXX} -fatbin -arch=sm_90 "
                       "${CMAKE_SOURCE_DIR}/more.cu -o more.fatbin)");
  project.write("more.cu", gated_at_800);
  project.matrix("cuda: host, archs: [75-virtual], gpus: [A100], force-archs: true, stage: [more.fatbin]");
  const Built built = project.build();
  EXPECT_THAT(built.rules(), ElementsAre("gate-crossed"));
  EXPECT_THAT(built.messages, HasSubstr("more.cu:2"));
  EXPECT_EQ(project.build().hits(), 2);
}

TEST(CustomCommands, ThoseThatNeverStartNvccDoNotHoldThePin) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program("add_custom_target(more ALL true)");
  project.matrix("cuda: host, archs: [80-real]");
  const Built built = project.build();
  EXPECT_EQ(built.status, 1);
  EXPECT_THAT(built.messages, HasSubstr("compiles nothing with nvcc"));
}

TEST(OtherLanguages, KeepTheProjectsOwnCcache) {
  const Scratch scratch;
  const Project project(scratch);
  project.write("other.m", "int other;\n");
  project.matrix("");
  for (const char* choice : {"set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE ccache)",
                             "set_property(TARGET app PROPERTY OBJC_COMPILER_LAUNCHER ccache)"}) {
    project.small_program(std::string("enable_language(OBJC)\ntarget_sources(app PRIVATE other.m)\n") +
                          choice);
    const Built built = project.must_build({}, {{"OBJC", "clang"},
                                                {"CCACHE_DIR", to_text(scratch / "theirs")},
                                                {"CCACHE_STATSLOG", to_text(scratch / "their.log")}});
    EXPECT_EQ(built.hits("cpp_cache") + built.misses("cpp_cache"), 1);
    const std::string log = read_file(scratch / "their.log");
    EXPECT_THAT(log, HasSubstr("other.m"));
    EXPECT_THAT(log, ::testing::ContainsRegex("cache_(miss|hit)"));
    EXPECT_THAT(log, Not(HasSubstr("main.cpp")));
    fs::remove(scratch / "their.log");
  }
}

}  // namespace cuship::test
