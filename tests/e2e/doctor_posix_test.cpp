#include "e2e/project.hpp"

namespace cuship::test {
namespace {

class Doctor : public ::testing::Test {
 protected:
  void write_variants(const std::string& variants) const {
    scratch.write("CMakeLists.txt", "");
    scratch.write("configs/matrix.yaml",
                  "schema: 1\nproject: {name: p, source: .., version: '1'}\nvariants:\n" + variants);
  }
  ProcessResult cuship(const Strings& arguments) const {
    return scratch.cuship(arguments,
                          {{"CUDAToolkit_ROOT", to_text(cuda_12_4())},
                           {"PATH", to_text(scratch / "bin") + ":" + get_env("PATH").value_or("")}});
  }

  Scratch scratch;
};

}  // namespace

TEST_F(Doctor, PassesAMachineThatCanBuildItsShareOfTheMatrix) {
  write_variants("  - {name: here, cuda: '12.4', archs: [80]}\n  - {name: there, os: windows}\n");
  const ProcessResult result = cuship({"doctor", "--json"});
  const Json report = parse_json(result.output, "doctor");
  EXPECT_EQ(result.exit_code, 0) << result.output;
  EXPECT_EQ(report["variants"][0]["status"], "ready");
  EXPECT_EQ(report["variants"][1]["status"], "elsewhere");
  EXPECT_FALSE(fs::exists(scratch / "cache"));
}

TEST_F(Doctor, ReportsEveryFaultAtOnceWithItsFix) {
  scratch.script("bin/g++-99", "echo 'g++ (GCC) 99.1.0'; echo 'Free Software Foundation'");
  scratch.script("bin/cmake", "echo 'cmake version 3.24.1'");
  write_variants(
      "  - {name: a, cuda: '12.4', archs: [90a-real], host-compiler: g++-99, cuda-libraries: [cufile]}\n"
      "  - {name: b, cuda: '12.1', archs: [80]}\n");
  const ProcessResult result = cuship({"doctor"});
  EXPECT_EQ(result.exit_code, 1);
  for (const char* part : {"host-compiler: g++-13", "CMake 3.24.1 rejects 90a-real",
                           "install 12.4 --with cufile", "matrix.yaml:5:", "cuship toolkit install 12.1"}) {
    EXPECT_THAT(result.errors, HasSubstr(part));
  }
}

TEST_F(Doctor, IsBlockedByWhateverStopsABuildBeforeItConfigures) {
  struct Fault {
    std::string keys;
    Environment env;
    std::string message;
  };
  scratch.script("bin/g++-99", "echo 'g++ (GCC) 99.1.0'; echo 'Free Software Foundation'");
  const std::string too_new = to_text(scratch / "bin/g++-99");
  const std::string cuda = "cuda: host, archs: [80-real], ";
  const Fault faults[] = {
      {cuda + "cmake: {CMAKE_CXX_COMPILER: " + too_new + "}", {}, "is 99.1.0"},
      {cuda + "cmake: {'CMAKE_CUDA_HOST_COMPILER:FILEPATH': " + too_new + "}", {}, "is 99.1.0"},
      {cuda + "preset: too-new", {}, "is 99.1.0"},
      {cuda + "gpus: [H100]", {}, "gpu-uncovered"},
      {"cmake: {CMAKE_CXX_COMPILER: absent++}", {}, "was not found"},
      {"preset: absent", {}, "could not read the preset"},
      {"command: [absent-tool, all]", {}, "absent-tool was not found"},
      {"command: ./absent.sh", {}, "./absent.sh was not found"},
      {"", {{"CUSHIP_CACHE_SIZE", "lots"}}, "CUSHIP_CACHE_SIZE cannot be"},
      {"", {{"SOURCE_DATE_EPOCH", "today"}}, "which is not a time"},
      {"", {{"CUSHIP_CACHE_DIR", to_text(scratch / "a;b")}}, "CMake cannot build in"}};
  const Project project(scratch);
  project.small_kernel();
  project.write(
      "CMakePresets.json",
      R"({"version": 3, "configurePresets": [{"name": "too-new", "cacheVariables": {"CMAKE_CXX_COMPILER": ")" +
          too_new + R"("}}]})");
  const auto expect_both_stop = [&](const Environment& env, const std::string& message) {
    const Built built = project.build({}, env);
    EXPECT_NE(built.status, 0) << message;
    EXPECT_THAT(built.messages, HasSubstr(message));
    const ProcessResult checked = scratch.cuship({"doctor", "-m", "project/matrix.yaml"}, env);
    EXPECT_EQ(checked.exit_code, 1) << message;
    EXPECT_THAT(checked.output, HasSubstr("blocked"));
    EXPECT_THAT(checked.errors, HasSubstr(message));
  };
  for (const Fault& fault : faults) {
    project.matrix(fault.keys);
    expect_both_stop(fault.env, fault.message);
  }
  fs::remove(project.path() / "CMakeLists.txt");
  expect_both_stop({}, "has no CMakeLists.txt");
  project.write("matrix.yaml", "project: {name: p, source: absent}\nvariants: [{name: v}]\n");
  expect_both_stop({}, "does not exist");
}

TEST_F(Doctor, ACMakeVariableMeansTheSameWithItsType) {
  const std::string own = to_text(scratch.script("bin/own-g++", "exec g++ \"$@\""));
  for (const std::string name : {"CMAKE_CXX_COMPILER", "CMAKE_CXX_COMPILER:FILEPATH"}) {
    write_variants("  - {name: v, cuda: host, archs: [80], cmake: {'" + name + "': " + own +
                   "}}\ndefaults: {cmake: {'CMAKE_CXX_COMPILER:STRING': absent++}}\n");
    const std::string shown = cuship({"plan", "-v"}).output;
    EXPECT_THAT(shown, HasSubstr("-DCMAKE_CUDA_HOST_COMPILER=" + own));
    EXPECT_THAT(shown, Not(HasSubstr("absent++")));
  }
}

TEST_F(Doctor, ToolkitListPutsTheChosenToolkitFirst) {
  const Json first = parse_json(cuship({"toolkit", "list", "--json"}).output, "list")["toolkits"][0];
  EXPECT_EQ(first["root"], to_text(resolved(cuda_12_4())));
  EXPECT_EQ(first["found_by"], "CUDAToolkit_ROOT");
  EXPECT_THAT(cuship({"toolkit", "list"}).output, HasSubstr(first["version"].get<std::string>()));
}

TEST_F(Doctor, ToolkitInstallAsksForTheLibrariesOfTheMatchingVariants) {
  scratch.script("bin/micromamba", "echo 'no network'; exit 1");
  write_variants(
      "  - {name: a, cuda: '12.4', archs: [80], cuda-libraries: [cublas]}\n"
      "  - {name: b, cuda: '13.0', archs: [80], cuda-libraries: [cufft]}\n");
  const ProcessResult result = cuship({"toolkit", "install", "12.4", "--with", "nvrtc;curand"});
  EXPECT_EQ(result.exit_code, 3);
  EXPECT_THAT(result.errors, HasSubstr("cuda-driver-dev libcublas-dev libcurand-dev cuda-nvrtc-dev\n"));
  EXPECT_EQ(cuship({"toolkit", "install", "../12"}).exit_code, 2);
}

}  // namespace cuship::test
