#include "cuda/toolkits.hpp"
#include "host/checkup.hpp"
#include "host/compatibility.hpp"
#include "host/fixture_posix.hpp"

namespace cuship::test {

using Toolkits = BareHost;

TEST_F(Toolkits, FindsTheRealNvccBehindAWrapperAndALinkOnce) {
  scratch.script("bin/nvcc", "exec '" + to_text(real_12_4 / "bin/nvcc") + "' \"$@\"");
  EXPECT_EQ(host::find_toolkits().toolkits.at(0).nvcc, real_12_4 / "bin/nvcc");
  scratch.script("bin/nvcc", "home='" + to_text(real_12_4) + "'\n\"$home/bin/nvcc\" \"$@\"");
  const host::Toolkit wrapped = host::find_toolkits().toolkits.at(0);
  EXPECT_EQ(wrapped.nvcc, real_12_4 / "bin/nvcc");
  EXPECT_EQ(wrapped.root, real_12_4);
  EXPECT_TRUE(wrapped.version.matches({{12, 4}}));
  EXPECT_EQ(wrapped.version.parts.size(), 3U);
  EXPECT_TRUE(fs::exists(wrapped.library_folders.at(0) / "libcudart.so.12"));

  fs::create_directory_symlink(real_12_4, scratch / "link");
  set("CUDA_PATH", to_text(scratch / "link"));
  const auto toolkits = host::find_toolkits().toolkits;
  EXPECT_EQ(toolkits.at(0).found_by, "CUDA_PATH");
  EXPECT_EQ(
      std::count_if(toolkits.begin(), toolkits.end(), [&](const auto& t) { return t.root == real_12_4; }), 1);
}

TEST_F(Toolkits, TellsTheLayoutsApartInOrderOfPreference) {
  set("CUDAToolkit_ROOT", to_text(imitate_toolkit("nvidia é", "12.8.93")));
  imitate_toolkit("usr/lib/nvidia-cuda-toolkit", "11.8.89");
  scratch.script("bin/nvcc",
                 "exec '" + to_text(scratch / "usr/lib/nvidia-cuda-toolkit/bin/nvcc") + "' \"$@\"");
  imitate_toolkit("venv/lib/python3.12/site-packages/nvidia/cu13", "13.0.88");
  set("VIRTUAL_ENV", to_text(scratch / "venv"));
  for (const std::string version : {"12.9", "12.10"}) {
    imitate_toolkit("cache/toolkits/cuda-" + version, version + ".1");
    scratch.write("cache/toolkits/cuda-" + version + "/cuship-toolkit.txt", "");
  }
  scratch.write("home/.conda/environments.txt",
                "/gone\n" + to_text(imitate_toolkit("env", "12.6.85")) + "\n");
  scratch.write("env/conda-meta/history", "");
  EXPECT_THAT(found_here(), ElementsAre("12.8.93 nvidia CUDAToolkit_ROOT", "11.8.89 distribution PATH",
                                        "13.0.88 pip VIRTUAL_ENV", "12.10.1 cache cache",
                                        "12.9.1 cache cache", "12.6.85 conda conda's environments"));
  EXPECT_EQ(host::find_toolkits().toolkits.at(1).root, scratch / "usr");
}

TEST_F(Toolkits, AnotherVersionNeverStandsIn) {
  set("CUDA_HOME", to_text(imitate_toolkit("a", "99.10.5")));
  const host::ToolkitSearch search = host::find_toolkits();
  EXPECT_EQ(host::select_toolkit(search, {}), &search.toolkits.at(0));
  EXPECT_EQ(host::select_toolkit(search, Version{{99, 10}}), &search.toolkits.at(0));
  EXPECT_EQ(host::select_toolkit(search, Version{{99, 1}}), nullptr);
  const std::string text = host::missing_toolkit(search, Version{{99, 1}}).what();
  EXPECT_THAT(text, HasSubstr("found 99.10.5 in " + to_text(scratch / "a")));
  EXPECT_THAT(text, HasSubstr("CUDAToolkit_ROOT, CUDA_PATH"));
  EXPECT_THAT(text, HasSubstr("cuship toolkit install 99.1"));
}

TEST_F(Toolkits, ACopyWithTheLibrariesWinsOnlyWithinItsRelease) {
  set("CUDAToolkit_ROOT", to_text(imitate_toolkit("bare", "99.1.1")));
  set("CUDA_PATH", to_text(imitate_toolkit("other", "99.2.1")));
  scratch.write("other/include/cufft.h", "");
  set("CUDA_HOME", to_text(imitate_toolkit("full", "99.1.1")));
  scratch.write("full/include/cufft.h", "");
  const host::ToolkitSearch search = host::find_toolkits();
  EXPECT_EQ(host::select_toolkit(search, {}, {"cuFFT"})->root, scratch / "full");
  EXPECT_EQ(host::select_toolkit(search, {}, {"npp"})->root, scratch / "bare");
  EXPECT_THAT(host::check_toolkit(search.toolkits.at(0), {"npp"}).back().fix,
              HasSubstr("install 99.1 --with npp"));
}

TEST_F(Toolkits, ReportsAWrongVariableAndABrokenNvcc) {
  set("CUDA_PATH", to_text(scratch / "nowhere"));
  scratch.script("bin/nvcc", "echo 'libfoo.so: cannot open'; exit 127");
  const Findings problems = host::find_toolkits().problems;
  ASSERT_THAT(rules_of(problems), ElementsAre("toolkit-variable", "toolkit-broken"));
  EXPECT_THAT(problems[1].message, HasSubstr("libfoo.so"));
}

TEST_F(Toolkits, NvccsOwnTargetsAndLimitsAgreeWithTheTable) {
  set("CUDA_PATH", to_text(real_12_4));
  set("PATH", original.at("PATH"));
  int compared = 0;
  for (host::Toolkit toolkit : host::find_toolkits().toolkits) {
    const cuda::ToolkitFacts* facts = cuda::find_toolkit_facts(toolkit.version);
    if (facts == nullptr) continue;
    EXPECT_EQ(host::toolkit_targets(toolkit), facts->targets) << toolkit.root;
    toolkit.version = {{99}};  // Only the header can answer now.
    EXPECT_EQ(host::compiler_limits(toolkit).newest_gcc, facts->max_gcc);
    EXPECT_EQ(host::compiler_limits(toolkit).newest_clang, facts->max_clang);
    ++compared;
  }
  EXPECT_GT(compared, 0);
}

TEST_F(Toolkits, RefusesAHostCompilerThatIsTooNew) {
  set("CUDA_PATH", to_text(real_12_4));
  const host::Toolkit toolkit = host::find_toolkits().toolkits.at(0);
  const auto check = [&](host::CompilerKind kind, const Version& version, bool allow_unsupported = false) {
    return host::check_host_compiler({"/x/c++", version, kind}, toolkit, allow_unsupported);
  };
  EXPECT_THAT(check(host::CompilerKind::gcc, {{13, 3}}), IsEmpty());
  EXPECT_THAT(check(host::CompilerKind::gcc, {{14, 1}}).at(0).fix, HasSubstr("host-compiler: g++-13"));
  EXPECT_FALSE(has_errors(check(host::CompilerKind::gcc, {{14, 1}}, true)));
  EXPECT_TRUE(has_errors(check(host::CompilerKind::clang, {{18}})));
  EXPECT_THAT(check(host::CompilerKind::msvc, {{19, 44}}), IsEmpty());
  EXPECT_THAT(check(host::CompilerKind::msvc, {{19, 50}}).at(0).message, HasSubstr("MSVC 19.10 to 19.49"));
}

TEST_F(Toolkits, AnNvccWithoutHeadersIsNoToolkit) {
  fs::create_directories(scratch / "env/bin");
  fs::copy_file(real_12_4 / "bin/nvcc", scratch / "env/bin/nvcc");
  set("CUDA_HOME", to_text(scratch / "env"));
  EXPECT_THAT(found_here(), IsEmpty());
  EXPECT_THAT(rules_of(host::find_toolkits().problems), ElementsAre("toolkit-broken"));
  set("CPATH", to_text(real_12_4 / "include"));
  EXPECT_EQ(found_here().size(), 1);
}

}  // namespace cuship::test
