#include "config/survey.hpp"

#include "config/sample.hpp"
#include "config/starter.hpp"

namespace cuship::test {
namespace {

/// The variant that `cuship init` would write for the project in `scratch`.
config::Variant starter_variant(const Scratch& scratch) {
  const std::string text = config::starter_matrix(config::survey_project(scratch.path()), {.source = ".."});
  return config::parse_matrix(scratch / "configs/matrix.yaml", text).variants.at(0);
}

TEST(Survey, TellsTheCudaSwitchFromItsTuningOptions) {
  const Scratch scratch;
  scratch.write("CMakeLists.txt", R"cmake(# project(comment)
#[=[ option(OLD_CUDA "" OFF) ]] ]=]
PROJECT ("My Engine" C CXX)
option(ENG_CUDA_FORCE_BLAS "use (only) \"BLAS\"" OFF)
option(ENG_CUDA_NO_VMM "" OFF)
option(ENG_CUDA "" OFF)
install(TARGETS engine))cmake");
  scratch.write("src/cuda/CMakeLists.txt", R"cmake(set(FIXED 120a)
set(CMAKE_CUDA_ARCHITECTURES ${FIXED})
set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES_NATIVE})
target_link_libraries(engine PRIVATE CUDA::cudart CUDA::cublas))cmake");
  scratch.write("third_party/x/CMakeLists.txt", "target_link_libraries(x CUDA::cufft)");
  EXPECT_EQ(config::survey_project(scratch.path()).name, "My-Engine");
  const config::Variant variant = starter_variant(scratch);
  EXPECT_EQ(variant.cmake, (Environment{{"ENG_CUDA", "ON"}}));
  EXPECT_EQ(variant.arch_variable, "");
  EXPECT_THAT(variant.cuda_libraries, ElementsAre("cublas"));
  EXPECT_EQ(variant.bundle_runtime, config::Bundling::same_archive);
  EXPECT_TRUE(variant.install);
}

TEST(Survey, FindsVariablesThatAreReadButNeverDeclared) {
  const Scratch scratch;
  scratch.write("CMakeLists.txt", R"cmake(set(NAME sparse)
project(${NAME})
option(SPARSE_NATIVE "" ON)
add_library(util STATIC u.cpp)
add_library(${PROJECT_NAME} a.cpp)
if(CUDA_FOUND AND HAVE_CUDA AND SPARSE_ENABLE_GPU)
  set(CMAKE_CUDA_ARCHITECTURES "${SPARSE_SMS}" CACHE STRING "" FORCE)
endif())cmake");
  const config::Variant variant = starter_variant(scratch);
  EXPECT_EQ(variant.cmake, (Environment{{"SPARSE_ENABLE_GPU", "ON"}, {"SPARSE_NATIVE", "OFF"}}));
  EXPECT_EQ(variant.arch_variable, "SPARSE_SMS");
  ASSERT_EQ(variant.stage.size(), 1U);
  EXPECT_EQ(variant.stage[0].pattern, "**/libsparse.*");
}

TEST(Survey, TakesTheOptionThatGuardsCudaOrTheOneThatForbidsIt) {
  const Scratch scratch;
  scratch.write("CMakeLists.txt",
                "option(FAST \"\")\noption(X_GPU \"\")\nif(FAST)\nenable_language(CUDA)\nendif()");
  EXPECT_EQ(starter_variant(scratch).cmake, (Environment{{"FAST", "ON"}}));
  scratch.write("CMakeLists.txt", "option(X_DISABLE_CUDA \"\" ON)\nunclosed(\"");
  EXPECT_EQ(starter_variant(scratch).cmake, (Environment{{"X_DISABLE_CUDA", "OFF"}}));
}

TEST(Survey, OtherBuildSystemsGetACommand) {
  const Scratch scratch;
  EXPECT_THAT(error_from([&] { starter_variant(scratch); }).what(), HasSubstr("no CMakeLists.txt"));
  scratch.write("Makefile",
                "CC := nvcc\nall: app\nextra:\n\t$(CC) -o $@ b.cu\napp: a.cu\n\t$(CC) -o $@ $<\n");
  EXPECT_THAT(config::survey_project(scratch.path()).outputs, ElementsAre("app"));
  scratch.write("Makefile", "all:\n\tnvcc a.cu -lcusparse\ninstall: all\n");
  EXPECT_THAT(starter_variant(scratch).commands.at(1),
              ElementsAre("make", "install", "DESTDIR=${CUSHIP_STAGE}"));
  EXPECT_THAT(starter_variant(scratch).cuda_libraries, ElementsAre("cusparse"));
  scratch.write("setup.py", "");
  EXPECT_THAT(starter_variant(scratch).commands.at(0), Contains("pip"));
}

}  // namespace
}  // namespace cuship::test
