#include "base/json.hpp"
#include "base/sha256.hpp"
#include "compiler/nvcc_help.hpp"
#include "windows/machine.hpp"

namespace cuship::test {

/// A CMake project. Its `__global__` function has a gate that only the macro WIDE shows.
class WindowsBuild : public WindowsWithCuda {
 protected:
  WindowsBuild() {
    write("project/CMakeLists.txt", "");
    write("project/width.h",
          "#pragma once\n#if __CUDA_ARCH__ >= 890\n#define WIDE 2\n#else\n#define WIDE 1\n#endif\n");
    write_kernel("");
    write("project/host.h", "int first();\n");
    write("project/host.cpp", "#include \"host.h\"\n");
    write_matrix("archs: [80-real, 90-virtual], gpus: ['8.6'], bundle-runtime: true");
  }

  void write_kernel(const std::string& before, const std::string& value = "WIDE") const {
    write("project/kernel.cu",
          "#include \"width.h\"\n" + before + "__global__ void kernel(int* p) { *p = " + value + "; }\n");
  }
};

TEST(WindowsNvcc, AgreesWithTheTableOfOptions) {
  expect_option_table_to_agree_with(to_text(prepared("CUSHIP_TEST_TOOLKIT") / "bin/nvcc"));
}

TEST_F(WindowsBuild, PlansWithWindowsQuotingAndMsvcsDefaults) {
  const ProcessResult result = cuship({"plan", "-v"});
  ASSERT_EQ(result.exit_code, 0) << result.errors;
  EXPECT_THAT(result.output, HasSubstr("\"-DCMAKE_CUDA_ARCHITECTURES=80-real;90-virtual"));
  EXPECT_THAT(result.output, HasSubstr("-Xcompiler=/EHsc"));
  EXPECT_THAT(result.output, HasSubstr("CUDA für Tests"));
  EXPECT_THAT(result.output, Not(HasSubstr("\r")));
}

TEST_F(WindowsBuild, DoctorEntersVisualStudio) {
  const ProcessResult result = cuship({"doctor", "--json"});
  const Json report = parse_json(result.output, "doctor");
  EXPECT_EQ(report["variants"][0]["status"], "ready") << result.output;
  EXPECT_EQ(report["programs"]["compiler"]["version"], "19.44.35207");
}

TEST_F(WindowsBuild, AuditsARealCudaDll) {
  const ProcessResult result =
      cuship({"audit", to_text(prepared("CUSHIP_TEST_CUDA_DLL")), "--gpus", "7.0,8.6,9.0", "--json"});
  EXPECT_EQ(result.exit_code, 1) << result.errors;
  const Json report = parse_json(result.output, "audit");
  Strings rows;
  for (const Json& gpu : report["gpus"])
    rows.push_back(gpu["cc"].get<std::string>() + " " + gpu["status"].get<std::string>());
  EXPECT_THAT(rows, ::testing::IsSupersetOf({"7.0 none", "8.6 native", "9.0 jit"}));
}

TEST_F(WindowsBuild, GoesFromSourceToAVerifiedZipAndCompilesOnlyWhatAnEditReaches) {
  set("CUSHIP_DEFENDER_EXCLUSIONS", "1");
  set("CUSHIP_FINGERPRINT_ALWAYS", "1");
  const ProcessResult first = cuship({"build", "--json", "--strict"});
  ASSERT_EQ(first.exit_code, 0) << first.errors;
  const Json cold = parse_json(first.output, "build")["variants"][0];
  EXPECT_EQ(cold["archives"][0]["sha256"], sha256_file(at("dist/demo-1.0.0-win.zip")));
  EXPECT_EQ(cold["cuda_cache"]["misses"], 1);
  EXPECT_EQ(cold["cpp_cache"]["misses"], 1);
  EXPECT_EQ(cold["device_cache"]["compiled"], 2);
  EXPECT_THAT(calls(), HasSubstr("-compress-mode=size"));
  EXPECT_THAT(calls(), HasSubstr("-O2|-Ob2|"));  // nvcc.exe hands on both only if it gets them as one word.
  EXPECT_THAT(split(first.errors, "\n"),
              Contains(AllOf(HasSubstr("added ExclusionProcess"), HasSubstr("\\cl.exe"))));
  EXPECT_EQ(read_file(at("tools/ExclusionPath")) + read_file(at("tools/ExclusionProcess")), "");
  EXPECT_THAT(read_file(at("dist/demo-1.0.0-win.manifest.json")), HasSubstr("bin/cudart64_12.dll"));
  EXPECT_EQ(cuship({"verify", "dist/demo-1.0.0-win.manifest.json"}).exit_code, 0);
  set("CUSHIP_DEFENDER_EXCLUSIONS", "");

  write("project/host.h", "int added();\n");
  const Json after_header = must_build();
  EXPECT_EQ(after_header["cuda_cache"]["hits"], 1);
  EXPECT_EQ(after_header["cpp_cache"]["misses"], 1);
  EXPECT_THAT(dump(after_header["recompiled"]), HasSubstr("host.h changed"));

  write_kernel("int for_the_host() { return 1; }\n");
  const Json after_host_code = must_build();
  EXPECT_EQ(after_host_code["cuda_cache"]["misses"], 1);
  EXPECT_EQ(after_host_code["device_cache"]["compiled"], 0) << dump(after_host_code["findings"]);
  // Without the cache, nothing of cuship's runs inside nvcc.exe.
  EXPECT_EQ(after_host_code["archives"][0]["sha256"], must_build({"--no-cache"})["archives"][0]["sha256"]);

  write_kernel("", "WIDE + 1");
  EXPECT_EQ(must_build()["device_cache"]["compiled"], 2);
}

TEST_F(WindowsBuild, NamesACrossedGateByItsLineAndPassesOneThatNoKernelUses) {
  write_matrix("archs: [80-real], gpus: ['8.9'], bundle-runtime: true");
  EXPECT_THAT(cuship({"build"}).errors,
              ::testing::ContainsRegex("\nwidth.h:2: error: on 8.9 .*gate-crossed"));
  write_kernel("template <class T> __device__ T unused() { return WIDE; }\n", "1");
  EXPECT_NO_THROW(must_build({"--strict"}));
}

TEST_F(WindowsBuild, CtrlCEndsTheWholeTreeAndUndoesTheExclusions) {
  set("CUSHIP_DEFENDER_EXCLUSIONS", "1");
  write_matrix("archs: [80], command: [child, nest-and-interrupt, '" + to_text(at("lock")) + "']");
  const ProcessResult result = run({.argv = {"child", "in-own-console", to_text(program()), "build"},
                                    .folder = root,
                                    .timeout_seconds = 120});
  EXPECT_EQ(result.exit_code, 130) << result.output << calls();
  ASSERT_TRUE(fs::exists(at("lock.held")));
  EXPECT_TRUE(is_released(at("lock")));
  EXPECT_EQ(read_file(at("tools/ExclusionPath")), "");
  EXPECT_FALSE(fs::exists(at("dist/demo-1.0.0-win.zip")));
}

}  // namespace cuship::test
