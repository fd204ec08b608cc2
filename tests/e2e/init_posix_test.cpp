#include "base/json.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

/// CUDA is opt-in, the list is forced from the project's own variable, and nothing is installed.
void write_opt_in_project(const Scratch& scratch) {
  scratch.write("CMakeLists.txt", R"cmake(cmake_minimum_required(VERSION 3.20)
project(tiny CXX)
add_library(tiny SHARED host.cpp)
if(TINY_WITH_GPU)
  set(CMAKE_CUDA_ARCHITECTURES "${TINY_SMS}" CACHE STRING "" FORCE)
  enable_language(CUDA)
  target_sources(tiny PRIVATE kernel.cu)
endif()
)cmake");
  scratch.write("host.cpp", "int answer() { return 1; }\n");
  scratch.write("kernel.cu", "__global__ void fill(int* to) { *to = 1; }\n");
}

/// Runs `init`, then `build` on the matrix as it stands. Returns the manifest.
Json init_and_release(const Scratch& scratch, Environment env = {}) {
  scratch.write("arch-profiles/broad.yaml",
                "pins: [{cuda: 11.8, archs: 86-real, gpus: 8.6}]");  // A short compile.
  scratch.must_run({"git", "init", "-q"});
  const Scratch cache;
  env["CUSHIP_CACHE_DIR"] = to_text(cache.path());
  ProcessResult result = scratch.cuship({"init"}, env);
  if (result.ok()) result = scratch.cuship({"build", "--json"}, env);
  if (!result.ok()) throw std::runtime_error(result.errors);
  Json manifest = Json::parse(read_file(scratch / Json::parse(result.output)["variants"][0]["manifest"]));
  EXPECT_EQ(manifest["coverage"]["images"].size(), 1U);
  EXPECT_EQ(manifest["coverage"]["images"][0]["image"], "sm_86");
  return manifest;
}

Strings shipped(const Json& manifest) {
  Strings names;
  for (const Json& file : manifest["archives"][0]["files"]) names.push_back(file["name"]);
  return names;
}

constexpr const char* kernel_program = "__global__ void fill(int* to) { *to = 1; }\nint main() {}\n";

TEST(Init, WritesAMatrixAndWorkflowThatWorkAsTheyStand) {
  const Scratch scratch;
  write_opt_in_project(scratch);
  EXPECT_THAT(shipped(init_and_release(scratch)), ElementsAre("lib/libtiny.so"));
  EXPECT_EQ(scratch.cuship({"github", "workflow", "--check"}).exit_code, 0);
  EXPECT_EQ(scratch.must_run({"actionlint"}), "");
}

TEST(Init, ReleasesACmakeProjectWithAFixedListAndProgramsFromALoop) {
  const Scratch scratch;
  scratch.write("CMakeLists.txt", R"cmake(cmake_minimum_required(VERSION 3.20)
set(CMAKE_CUDA_ARCHITECTURES 35)
project(loops CXX CUDA)
add_library(helper STATIC helper.cpp)
foreach(NAME one two)
  add_executable(${NAME}_perf main.cu)
  target_link_libraries(${NAME}_perf helper)
endforeach()
)cmake");
  scratch.write("helper.cpp", "");
  scratch.write("main.cu", kernel_program);
  EXPECT_THAT(shipped(init_and_release(scratch)), ElementsAre("bin/one_perf", "bin/two_perf"));
}

TEST(Init, ReleasesAMakeProjectWithoutInstallingItOnThisMachine) {
  const Scratch scratch;
  scratch.write("Makefile",
                "GPU = 0\nNVCC = /opt/cuda-9/bin/nvcc\nifeq ($(GPU), 1)\napp: main.cu\n"
                "\t$(NVCC) -arch sm_35 -o $@ $<\nendif\ninstall:\n\tcp app " +
                    to_text(scratch / "system") + "\n");
  scratch.write("main.cu", kernel_program);
  EXPECT_THAT(shipped(init_and_release(scratch)), ElementsAre("bin/app"));
  EXPECT_FALSE(fs::exists(scratch / "system"));
}

TEST(Init, ReleasesAnAutotoolsCheckout) {
  const Scratch scratch;
  scratch.write("configure.ac", R"m4(AC_INIT([tuned], [1])
AM_INIT_AUTOMAKE([foreign])
LT_INIT([disable-static])
AC_ARG_ENABLE([cuda], [], [], [AC_MSG_ERROR([CUDA is off])])
AC_PATH_PROG([CUDA_COMPILER], [nvcc])
echo '__global__ void probe() {}' >conftest.cu && $CUDA_COMPILER -c conftest.cu || exit 1
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
)m4");
  scratch.write("Makefile.am",
                "lib_LTLIBRARIES = libhost.la\nlibhost_la_SOURCES = host.c\n"
                "bin_PROGRAMS = tool\ntool_SOURCES = tool.c\ntool_LDADD = libhost.la\nbin_SCRIPTS = app\n"
                "app: main.cu\n\t$(CUDA_COMPILER) -o $@ $<\n");
  scratch.write("host.c", "int answer(void) { return 0; }\n");
  scratch.write("tool.c", "int answer(void);\nint main(void) { return answer(); }\n");
  scratch.write("main.cu", kernel_program);
  const Json manifest = init_and_release(scratch);
  EXPECT_EQ(manifest["project"]["name"], "tuned");
  EXPECT_THAT(shipped(manifest), ::testing::IsSupersetOf({"bin/app", "bin/tool", "lib/libhost.so.0"}));
}

TEST(Init, ReleasesAPipProjectAsAWheel) {
  const Scratch scratch;
  scratch.write("setup.py", R"py(import subprocess
from setuptools import Extension, setup

subprocess.check_call(["nvcc", "-Xcompiler=-fPIC", "-c", "kernel.cu", "-o", "kernel.o"])
setup(name="fast", version="1", py_modules=[], ext_modules=[Extension("fast", ["host.c"], extra_objects=["kernel.o"])])
)py");
  scratch.write("host.c", "");
  scratch.write("kernel.cu", "__global__ void fill(int* to) { *to = 1; }\n");
  // The distribution's own pip and setuptools, with nothing downloaded. To pip, 0 means "do not isolate".
  const Json manifest = init_and_release(scratch, {{"PATH", "/usr/bin:" + get_env("PATH").value()},
                                                   {"PIP_NO_INDEX", "1"},
                                                   {"PIP_NO_BUILD_ISOLATION", "0"}});
  EXPECT_EQ(manifest["project"]["name"], "fast");
  EXPECT_THAT(manifest["archives"][0]["name"].get<std::string>(), ::testing::MatchesRegex("fast-1-.*\\.whl"));
  EXPECT_FALSE(manifest["variant"].contains("accept"));
}

TEST(Init, AProgramFarFromItsCheckoutStillProvidesTheAction) {
  const Scratch scratch;
  write_opt_in_project(scratch);
  fs::copy_file(program(), scratch / "cuship");
  scratch.must_run({"./cuship", "init", "--no-configure", "--action", "./.github/actions/cuship"});
  const fs::path action = scratch / ".github/actions/cuship";
  EXPECT_EQ(read_file(action / "action.yml"), read_file(source_root() / "action.yml"));
  EXPECT_EQ(scratch.must_run({"tar", "-xOf", to_text(action / "source.tar.gz"), "src/cli/main.cpp"}),
            read_file(source_root() / "src/cli/main.cpp"));
  // Every file that the build names is there.
  scratch.must_run({"sh", "-c",
                    "mkdir source && tar -C source -xf .github/actions/cuship/source.tar.gz && "
                    "cmake -S source -B build -G Ninja -DCUSHIP_TESTS=OFF && ninja -C build -n"});
}

TEST(Init, OverwritesNothing) {
  const Scratch scratch;
  write_opt_in_project(scratch);
  EXPECT_EQ(scratch.cuship({"init", "--profile", "braod"}).exit_code, 2);
  EXPECT_FALSE(fs::exists(scratch / "configs"));

  const std::string own = "project: {name: own}\nvariants: [{name: mine}]\n";
  scratch.write("configs/matrix.yaml", own);
  scratch.write(".github/workflows/cuship.yml", own);
  EXPECT_EQ(Json::parse(scratch.cuship({"init", "--json"}).output)["written"], Json::array());
  EXPECT_EQ(read_file(scratch / "configs/matrix.yaml"), own);
  EXPECT_EQ(read_file(scratch / ".github/workflows/cuship.yml"), own);
}

TEST(Init, TheSchemaTakesOurMatricesAndRefusesAMisspeltKey) {
  const Scratch scratch;
  write_opt_in_project(scratch);
  ASSERT_EQ(scratch.cuship({"init", "--no-workflow", "--no-configure"}).exit_code, 0);
  const auto is_valid = [&](const fs::path& matrix) {
    const std::string check =
        "import json, jsonschema, sys, yaml\n"
        "schema = json.load(open('configs/matrix.schema.json'))\n"
        "jsonschema.Draft7Validator.check_schema(schema)\n"
        "print(jsonschema.Draft7Validator(schema).is_valid(yaml.safe_load(open(sys.argv[1]))))";
    return scratch.must_run({"python3", "-c", check, to_text(matrix)}) == "True\n";
  };
  EXPECT_TRUE(is_valid("configs/matrix.yaml"));
  EXPECT_TRUE(is_valid(source_root() / "configs/matrix.yaml"));
  EXPECT_TRUE(is_valid(source_root() / "examples/torch/matrix.yaml"));
  EXPECT_FALSE(
      is_valid(scratch.write("bad.yaml", "project: {name: p}\nvariants: [{name: v, profil: broad}]")));
}

}  // namespace
}  // namespace cuship::test
