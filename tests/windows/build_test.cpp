#include "base/json.hpp"
#include "base/sha256.hpp"
#include "windows/machine.hpp"

namespace cuship::test {

/// Ninja and cuship are real. The DLL that the stand-ins "build" is real too, so the matrix describes it.
class WindowsBuild : public WindowsMachine {
 protected:
  WindowsBuild() {
    add_visual_studio("2022", {"14.44.35207"});
    set("CUDA_PATH", to_text(add_toolkit("CUDA v13.1", "13.1.80", "bin/x64")));
    for (const char* name : {"tools/cmake", "tools/powershell", "tools/child"}) add_program(name);
    fs::copy_file(prepared("CUSHIP_TEST_NINJA"), at("tools/ninja.exe"));
    write("project/CMakeLists.txt", "");
    write("project/kernel.cu", "__global__ void kernel() {}\n");
    write("project/host.h", "");
    write("project/host.cpp", "#include \"host.h\"\n");
    write_matrix("");
  }

  void write_matrix(const std::string& more_keys) const {
    write("configs/matrix.yaml", R"(schema: 1
project: {name: demo, source: ../project, version: 1.0.0}
variants:
  - name: win
    os: windows
    cuda: "13.1"
    archs: [75-virtual, 80-virtual, 86-real, 89-real, 90-virtual, 120a-real, 121a-real]
    gpus: [T4, "8.9"]
    bundle-runtime: true
    external: [ggml-base.dll]
    effort: fast
    accept: {rule: undefined-symbol, reason: The toolkit's DLLs are empty}
)" + more_keys);
  }
};

TEST_F(WindowsBuild, PlansWithWindowsQuotingAndMsvcsDefaults) {
  const ProcessResult result = cuship({"plan"});
  ASSERT_EQ(result.exit_code, 0) << result.errors;
  EXPECT_THAT(result.output, HasSubstr("\"-DCMAKE_CUDA_ARCHITECTURES=75-virtual;80-virtual;"));
  EXPECT_THAT(result.output, HasSubstr("-Xcompiler=/EHsc"));
  EXPECT_THAT(result.output, HasSubstr("Zoë 计算/CUDA v13.1"));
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

TEST_F(WindowsBuild, GoesFromTheMatrixToAVerifiedZip) {
  set("CUSHIP_DEFENDER_EXCLUSIONS", "1");
  const ProcessResult result = cuship({"build", "--json"});
  ASSERT_EQ(result.exit_code, 0) << result.errors << calls();
  const Json variant = parse_json(result.output, "build")["variants"][0];
  EXPECT_EQ(variant["archives"][0]["sha256"], sha256_file(at("dist/demo-1.0.0-win.zip")));
  EXPECT_EQ(variant["cuda_cache"]["misses"], 1);
  EXPECT_EQ(variant["cpp_cache"]["misses"], 1);
  EXPECT_THAT(calls(), HasSubstr("|-Xcompiler=-O2 -Ob2|"));
  EXPECT_THAT(calls(), HasSubstr("|-compress-mode=size|"));
  EXPECT_THAT(result.errors, HasSubstr("needs cublasGemmEx"));
  EXPECT_THAT(result.errors, HasSubstr("\\cl.exe"));  // Among Defender's exclusions.
  EXPECT_EQ(read_file(at("tools/ExclusionPath")) + read_file(at("tools/ExclusionProcess")), "");
  EXPECT_THAT(read_file(at("dist/demo-1.0.0-win.manifest.json")), HasSubstr("bin/cublas64_13.dll"));
  EXPECT_EQ(cuship({"verify", "dist/demo-1.0.0-win.manifest.json"}).exit_code, 0);
}

TEST_F(WindowsBuild, CompilesOnlyWhatAnEditReaches) {
  ASSERT_EQ(cuship({"build"}).exit_code, 0) << calls();
  write("project/host.h", "int added();\n");
  const ProcessResult result = cuship({"build", "--json"});
  ASSERT_EQ(result.exit_code, 0) << result.errors << calls();
  const Json variant = parse_json(result.output, "build")["variants"][0];
  EXPECT_EQ(variant["cuda_cache"]["hits"], 1) << result.output;
  EXPECT_EQ(variant["cpp_cache"]["misses"], 1) << result.output;
  EXPECT_THAT(result.errors, HasSubstr("host.h changed"));
}

TEST_F(WindowsBuild, CtrlCEndsTheWholeTreeAndUndoesTheExclusions) {
  set("CUSHIP_DEFENDER_EXCLUSIONS", "1");
  write_matrix("    command: [child, nest-and-interrupt, '" + to_text(at("lock")) + "']\n");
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
