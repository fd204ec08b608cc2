// Clang's CUDA mode gets the list, the cache and the gates, as nvcc does.

#include "base/quoting.hpp"
#include "e2e/in_place.hpp"
#include "e2e/project.hpp"

namespace cuship::test {
namespace {

constexpr const char* kernel_for_clang = R"(__global__ void k(int* o) {
#if __CUDA_ARCH__ >= 900
  *o = 1;
#else
  *o = 2;
#endif
}
void go(int* o) { k<<<1, 1>>>(o); }
)";

}  // namespace

TEST(ClangCuda, ExecGivesItTheListAndTheCache) {
  const Scratch scratch;
  scratch.write("k.cu", kernel_for_clang);
  const std::string clang = shell_line({cuda_clang(), "-w", "--cuda-path=" + to_text(cuda_root())});
  const std::string line = clang + " --cuda-gpu-arch=sm_75 -MD -c k.cu -o k.o";
  const Strings list = {"--archs", "86;90-real"};
  EXPECT_THAT(must_exec(scratch, line, list).rules(), IsEmpty());
  EXPECT_EQ(images_in(scratch, "k.o"), "sm_86 compute_86 sm_90");
  const std::string first = read_file(scratch / "k.o") + read_file(scratch / "k.d");
  EXPECT_EQ(must_exec(scratch, "rm k.o k.d && " + line, list).count("cuda_cache", "hits"), 1);
  EXPECT_TRUE(first == read_file(scratch / "k.o") + read_file(scratch / "k.d"));

  // Only the pass for one architecture sees this edit.
  scratch.write("k.cu", replace_all(kernel_for_clang, "= 1;", "= 3;"));
  EXPECT_EQ(must_exec(scratch, line, list).count("cuda_cache", "misses"), 1);
  EXPECT_FALSE(first == read_file(scratch / "k.o") + read_file(scratch / "k.d"));
}

TEST(ClangCuda, IsACmakeCudaCompilerWhoseGatesStopTheBuild) {
  const Scratch scratch;
  scratch.share_installs();
  const Project project(scratch);
  project.write("k.cu", kernel_for_clang);
  // An older CMake tries Clang on an architecture that CUDA 13 has dropped.
  project.write("CMakeLists.txt",
                "cmake_minimum_required(VERSION 4.2)\nproject(p CXX CUDA)\nadd_library(k SHARED k.cu)\n"
                "install(TARGETS k)\n");
  const std::string keys =
      "cuda: host, gpus: ['8.0', '9.0'], cmake: {CMAKE_CUDA_COMPILER: '" + cuda_clang() + "'}, archs: ";
  project.matrix(keys + "[80]");
  const Built degraded = project.build({"--install-toolkit"});
  EXPECT_EQ(degraded.status, 1);
  EXPECT_THAT(degraded.rules(), ElementsAre("gate-crossed"));

  project.matrix(keys + "[80-real, 90]");
  const Built cold = project.must_build({"--install-toolkit"});
  EXPECT_THAT(cold.rules(), IsEmpty());
  EXPECT_EQ(images_in(scratch, to_text(cold.workspace() / "stage/lib/libk.so")), "sm_80 sm_90 compute_90");
  const Built warm = project.must_build({"--install-toolkit"});
  EXPECT_EQ(warm.hits(), 1);
  EXPECT_EQ(warm.sha256(), cold.sha256());
}

}  // namespace cuship::test
