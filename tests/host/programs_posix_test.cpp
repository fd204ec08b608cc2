#include "host/programs.hpp"

#include <sched.h>

#include "host/fixture_posix.hpp"
#include "host/gpus.hpp"
#include "host/machine.hpp"

namespace cuship::test {

using HostProbes = BareHost;

TEST_F(HostProbes, FindsTheRealPrograms) {
  const host::Programs programs = host::probe_programs("g++", {{"PATH", original.at("PATH")}});
  EXPECT_GE(programs.cmake.value_or(host::Program{}).version, (Version{{3, 20}}));
  EXPECT_GE(programs.ninja.value_or(host::Program{}).version, (Version{{1, 10}}));
  EXPECT_GE(programs.ccache.value_or(host::Program{}).version, Version{{4}});
  const host::Compiler compiler = programs.compiler.value_or(host::Compiler{});
  EXPECT_EQ(compiler.kind, host::CompilerKind::gcc);
  EXPECT_EQ(to_string(compiler.version) + "\n", scratch.must_run({"g++", "-dumpfullversion"}));
  EXPECT_FALSE(host::probe_program("no-such-program"));
}

TEST_F(HostProbes, ReadsEachVendorsBanner) {
  const auto identify = [&](const std::string& banner) {
    const host::Compiler compiler =
        host::probe_compiler(to_text(scratch.script("cxx", "printf '" + banner + "'")))
            .value_or(host::Compiler{});
    return std::string(to_string(compiler.kind)) + " " + to_string(compiler.version);
  };
  EXPECT_EQ(identify("x86_64-conda-linux-gnu-c++ (crosstool-NG 1.24.0) 9.3.0\nFree Software Foundation"),
            "gcc 9.3.0");
  EXPECT_EQ(identify("g++ (GCC) 11.4.1 20231218 (Red Hat 11.4.1-3)\nFree Software Foundation"), "gcc 11.4.1");
  EXPECT_EQ(identify("Ubuntu clang version 18.1.3 (1ubuntu1)"), "clang 18.1.3");
  EXPECT_EQ(identify("\nnvc++ 24.5-1 64-bit target"), "other 24.5");
}

TEST_F(HostProbes, AChosenCompilerIsNeverReplaced) {
  scratch.script("bin/mine", "echo 'clang version 17.0.1'");
  set("CXX", "ccache mine -m64");
  EXPECT_EQ(host::probe_compiler().value_or(host::Compiler{}).path, scratch / "bin/mine");
  EXPECT_FALSE(host::probe_compiler("g++-99"));
  EXPECT_FALSE(host::probe_compiler("", {{"CUDAHOSTCXX", "g++-99"}}));
}

TEST_F(HostProbes, ReadsNvidiaSmiAndPassesNoGpuOver) {
  set("PATH", to_text(scratch / "bin"));
  EXPECT_THAT(error_from(host::probe_gpus).what(), HasSubstr("no NVIDIA driver"));
  scratch.script("bin/nvidia-smi",
                 "echo '9.0, 580.65.06, NVIDIA H100 80GB HBM3'; echo '7.5, 580.65.06, Tesla T4'");
  const host::GpuReport report = host::probe_gpus();
  EXPECT_EQ(report.driver.part(0), 580);
  EXPECT_EQ(report.gpus.at(0).name, "NVIDIA H100 80GB HBM3");
  EXPECT_EQ(report.gpus.at(1).capability, "7.5");
  scratch.script("bin/nvidia-smi", "echo '9.0, 580.65.06, NVIDIA H100'; echo '[N/A], 580.65.06, Unknown'");
  EXPECT_THAT(error_from(host::probe_gpus).what(), HasSubstr("[N/A]"));
  scratch.script("bin/nvidia-smi", "echo 'No devices were found'; exit 6");
  EXPECT_THAT(error_from(host::probe_gpus).what(), HasSubstr("No devices were found"));
}

TEST_F(HostProbes, TheCacheFolderFollowsTheConventions) {
  EXPECT_EQ(host::cache_folder(), scratch / "cache");
  set("CUSHIP_CACHE_DIR", "");
  set("XDG_CACHE_HOME", "relative");
  EXPECT_EQ(host::cache_folder(), scratch / "home/.cache/cuship");
  set("XDG_CACHE_HOME", to_text(scratch / "xdg"));
  EXPECT_EQ(host::cache_folder(), scratch / "xdg/cuship");
  set("XDG_CACHE_HOME", "");
  set("HOME", "");
  EXPECT_THAT(error_from(host::cache_folder).what(), HasSubstr("CUSHIP_CACHE_DIR"));
}

TEST_F(HostProbes, CoresFollowTheAffinity) {
  cpu_set_t all;
  cpu_set_t one{};
  ASSERT_EQ(sched_getaffinity(0, sizeof all, &all), 0);
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  EXPECT_EQ(host::probe_resources().cores, 1);
  sched_setaffinity(0, sizeof all, &all);
}

}  // namespace cuship::test
