#include "base/json.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

class Doctor : public ::testing::Test {
 protected:
  void write_variants(const std::string& variants) const {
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
