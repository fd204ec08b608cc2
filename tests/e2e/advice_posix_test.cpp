// The fix that a failed build names, for the errors that the real tools give.

#include "e2e/project.hpp"

namespace cuship::test {
namespace {

class Advice : public ::testing::Test {
 protected:
  /// The fix for a project whose CMakeLists.txt ends with `body`.
  std::string fix_for(const std::string& body, const std::string& keys = "cache: false") const {
    project.cmake("CXX", body);
    project.matrix(keys);
    const Built built = project.build({}, {{"CUDAToolkit_ROOT", to_text(cuda_12_4())}});
    EXPECT_NE(built.status, 0);
    const std::size_t fix = built.messages.rfind("fix: ");
    return fix == std::string::npos ? built.messages : built.messages.substr(fix);
  }

  const Scratch scratch;
  const Project project{scratch};
};

TEST_F(Advice, BlamesAnAbsentSubmoduleOnlyForSomethingMissing) {
  project.write(".gitmodules", "[submodule \"a\"]\npath = data\n[submodule \"b\"]\npath = extern/tinyfmt\n");
  project.write("src/data/a.cpp", "int f() { return data; }\n");
  project.commit();
  const std::string library = "add_library(a src/data/a.cpp)";
  EXPECT_THAT(fix_for(library), StartsWith("fix: to repeat it"));

  project.write("src/data/a.cpp", "#include <absent.h>  // It reads the data\n");
  EXPECT_THAT(fix_for(library),
              StartsWith("fix: the cause may be that the checkout lacks the submodule data, "));

  const std::string sure = "fix: the checkout lacks the submodule extern/tinyfmt: run `git submodule update";
  project.write("src/data/a.cpp", "#include <tinyfmt/core.h>\n");
  EXPECT_THAT(fix_for(library), StartsWith(sure));
  EXPECT_THAT(fix_for("add_library(a extern/tinyfmt/core.cpp)"), StartsWith(sure));
  fs::create_directories(project.path() / "extern/tinyfmt");
  EXPECT_THAT(fix_for("add_subdirectory(extern/tinyfmt)"), StartsWith(sure));
  EXPECT_THAT(fix_for("find_package(tinyfmt REQUIRED)"),
              AllOf(StartsWith(sure),
                    HasSubstr("if that is not the cause, install the development package of tinyfmt")));
}

TEST_F(Advice, NamesNcclOrCudnnOnlyIfThatIsWhatIsMissing) {
  const std::string keys = "cuda: '12.4', archs: [80], cache: false";
  const auto fix = [&](const std::string& body) { return fix_for(body, keys); };
  EXPECT_THAT(
      fix("find_package(NCCL REQUIRED)"),
      StartsWith("fix: list nccl under `cuda-libraries`, and run `cuship toolkit install 12.4 --with nccl`"));
  EXPECT_THAT(fix("message(FATAL_ERROR \"cuDNN was not found\")"), StartsWith("fix: list cudnn under"));
  EXPECT_THAT(fix("message(FATAL_ERROR \"USE_NCCL and USE_MPI exclude each other\")"),
              StartsWith("fix: to repeat it"));
  EXPECT_THAT(fix("message(FATAL_ERROR \"nccl-tests/version.txt was not found\")"),
              StartsWith("fix: to repeat it"));
}

}  // namespace
}  // namespace cuship::test
