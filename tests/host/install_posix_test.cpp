#include "host/install.hpp"

#include "base/own_folder.hpp"
#include "base/parallel.hpp"
#include "host/fixture_posix.hpp"

namespace cuship::test {
namespace {

/// Failures and races need an installer that can be told what to do. It copies the folder `package`.
class Install : public BareHost {
 protected:
  void imitate_installer(const std::string& ending = "") const {
    scratch.script("bin/micromamba", "cd '" + to_text(scratch.path()) +
                                         R"('; echo "$*" >>calls; cp -r package "$4"; )" + ending);
  }
  void offer(const std::string& version) const {
    scratch.script("package/bin/nvcc", "echo 'Cuda compilation tools, release 0.0, V" + version + "'");
  }
  static host::Toolkit install(const Version& version, const Strings& libraries = {}) {
    return host::install_toolkit(version, libraries, [](std::string_view) {});
  }
  Strings calls() const { return split(read_file(scratch / "calls"), "\n"); }
};

}  // namespace

TEST_F(Install, TheRealInstallerGivesAToolkitThatCompiles) {
  for (const auto& [name, value] : original) {
    if (name != "CUSHIP_CACHE_DIR") set(name, value);
  }
  const host::Toolkit toolkit = install({{12, 4}});
  EXPECT_TRUE(is_within(toolkit.root, scratch / "cache"));
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch / "cache/toolkits"), {}), 2);  // With the lock.
  scratch.write("k.cu", "__global__ void k(int* p) { *p = 1; }\n");
  scratch.must_run({to_text(toolkit.nvcc), "-ptx", "-arch=sm_60", "-allow-unsupported-compiler", "k.cu"});
  EXPECT_THAT(read_file(scratch / "k.ptx"), HasSubstr(".version 8.4"));
  EXPECT_THAT(found_here(), ElementsAre(to_string(toolkit.version) + " cache cache"));
}

TEST_F(Install, RacingInstallsRunTheInstallerOnce) {
  offer("12.9.86");
  imitate_installer("sleep 0.3");
  parallel_for(4, 4, [](std::size_t) { EXPECT_EQ(to_string(install({{12, 9}}).version), "12.9.86"); });
  EXPECT_EQ(calls().size(), 1U);
}

TEST_F(Install, TegraHasABuildOfItsOwnBeforeCuda13) {
  offer("12.9.86");
  imitate_installer();
  const auto for_tegra = [](const Version& version) {
    return host::install_toolkit(
        version, {}, [](std::string_view) {}, true);
  };
  const fs::path for_servers = install({{12, 9}}).root;
  EXPECT_NE(for_tegra({{12, 9}}).root, for_servers);
  EXPECT_THAT(calls().back(), HasSubstr("arm-variant=*=tegra"));
  EXPECT_THAT(error_from([&] { for_tegra({{12, 6}}); }).what(), HasSubstr("not for Tegra"));
}

TEST_F(Install, MoreLibrariesLeaveTheFirstToolkitUntouched) {
  offer("12.9.86");
  imitate_installer();
  const fs::path bare = install({{12, 9}}).root;
  scratch.write("package/include/cublas_v2.h", "");
  const fs::path full = install({{12, 9}}, {"cuBLAS", "libcublas"}).root;
  EXPECT_EQ(full.filename(), "cuda-12.9-cublas");
  EXPECT_FALSE(fs::exists(bare / "include"));
  EXPECT_THAT(calls().at(1), HasSubstr("--override-channels --channel conda-forge cuda-version=12.9"));
  EXPECT_THAT(calls().at(1), HasSubstr("libcublas-dev"));
  EXPECT_EQ(install({{12}}, {"cublas"}).root, full);
}

TEST_F(Install, NcclIsLinkedInBesideCudaButCondasOwnRuntimeIsNot) {
  offer("12.9.86");
  imitate_installer();
  for (const std::string name :
       {"include/nccl.h", "lib/libnccl.so", "lib/libstdc++.so", "targets/x86_64-linux/include/cuda.h",
        "targets/x86_64-linux/lib/libcudart.so"}) {
    scratch.write("package/" + name, "");
  }
  const host::Toolkit toolkit = install({{12, 9}}, {"nccl"});
  for (const char* name : {"include/cuda.h", "include/nccl.h", "lib64/libcudart.so", "lib64/libnccl.so",
                           "targets/x86_64-linux/include/nccl.h"}) {
    EXPECT_TRUE(fs::is_regular_file(toolkit.root / name)) << name;
  }
  EXPECT_FALSE(fs::exists(toolkit.root / "lib64/libstdc++.so"));
}

TEST_F(Install, AFailureLeavesNothingAndQuotesTheInstaller) {
  offer("12.9.86");
  imitate_installer("echo 'No space left on device'; exit 1");
  EXPECT_THAT(error_from([] { install({{12, 9}}); }).what(), HasSubstr("No space left"));
  imitate_installer();
  EXPECT_THAT(error_from([] { install({{12, 8}}); }).what(), HasSubstr("its nvcc is 12.9.86"));
  EXPECT_THAT(error_from([] { install({{12, 9}}, {"cufft"}); }).what(), HasSubstr("left out cufft"));
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch / "cache/toolkits"), {}), 1);  // The lock.
}

TEST_F(Install, WhatAKilledInstallLeftIsNeverUsed) {
  set("CUDA_PATH", to_text(imitate_toolkit("cache/toolkits/cuda-12.9", "12.9.1")));
  claim_folder(scratch / "cache/toolkits/downloads-for-cuda-12.9");
  EXPECT_THAT(found_here(), IsEmpty());
  offer("12.9.86");
  imitate_installer();
  const host::Toolkit toolkit = install({{12, 9}});
  EXPECT_EQ(to_string(toolkit.version), "12.9.86");
  EXPECT_EQ(toolkit.root.filename(), "cuda-12.9");
}

TEST_F(Install, FoldersOfTheUsersStayWhetherItSucceedsOrFails) {
  const Strings theirs = {"cache/toolkits/cuda-12.9/notes.txt", "cache/toolkits/downloads/paper.pdf",
                          "cache/toolkits/downloads-for-cuda-12.9-2/list.txt"};
  for (const std::string& name : theirs) scratch.write(name, "theirs");
  offer("12.9.86");
  imitate_installer("exit 1");
  EXPECT_EQ(error_from([] { install({{12, 9}}); }).failure(), Failure::system);
  imitate_installer();
  EXPECT_EQ(install({{12, 9}}).root.filename(), "cuda-12.9-3");
  EXPECT_EQ(install({{12, 9}}).root.filename(), "cuda-12.9-3");
  for (const std::string& name : theirs) EXPECT_EQ(read_file(scratch / name), "theirs");
}

TEST_F(Install, ExplainsWhatItCannotDo) {
  set("PATH", to_text(scratch / "bin"));
  EXPECT_THAT(error_from([] { install({{12, 4}}); }).what(), HasSubstr("needs micromamba"));
  EXPECT_THAT(error_from([] { install({{11, 8}}); }).what(), HasSubstr("from CUDA 12.0"));
  EXPECT_THAT(error_from([] { install({{12, 4}}, {"cublass"}); }).what(), HasSubstr("did you mean 'cublas'"));
}

}  // namespace cuship::test
