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

TEST(Init, WritesAMatrixAndWorkflowThatWorkAsTheyStand) {
  const Scratch scratch;
  write_opt_in_project(scratch);
  scratch.write("arch-profiles/broad.yaml",
                "pins: [{cuda: 11.8, archs: 86-real, gpus: 8.6}]");  // A short compile.
  scratch.must_run({"git", "init", "-q"});
  ASSERT_EQ(scratch.cuship({"init"}).exit_code, 0);
  EXPECT_EQ(scratch.cuship({"github", "workflow", "--check"}).exit_code, 0);
  EXPECT_EQ(scratch.must_run({"actionlint"}), "");

  const Scratch cache;
  const ProcessResult built =
      scratch.cuship({"build", "--json"}, {{"CUSHIP_CACHE_DIR", to_text(cache.path())}});
  ASSERT_TRUE(built.ok()) << built.errors;
  const std::string archive = Json::parse(built.output)["variants"][0]["archives"][0]["path"];
  EXPECT_THAT(scratch.cuship({"audit", archive, "--gpus", "8.6"}).output, HasSubstr("sm_86"));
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
  ASSERT_EQ(scratch.cuship({"init", "--no-workflow"}).exit_code, 0);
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
  EXPECT_FALSE(
      is_valid(scratch.write("bad.yaml", "project: {name: p}\nvariants: [{name: v, profil: broad}]")));
}

TEST(Completions, BashCompletesCommandsOptionsAndVariants) {
  const Scratch scratch;
  scratch.write("m.yaml", "project: {name: p}\nvariants: [{name: linux-a}, {name: linux-b}, {name: other}]");
  const auto complete = [&](const Strings& words) {
    Strings argv = {"bash", "-c",
                    R"sh(source <("$0" completions bash); COMP_WORDS=("$0" "$@"); COMP_CWORD=$#
                         _cuship "$0" "${!#}"; echo "${COMPREPLY[*]}")sh",
                    to_text(program())};
    argv.insert(argv.end(), words.begin(), words.end());
    return std::string(trim(scratch.must_run(argv)));
  };
  EXPECT_EQ(complete({"gi"}), "github");
  EXPECT_EQ(complete({"github", ""}), "workflow matrix job");
  EXPECT_EQ(complete({"github", "workflow", "--ch"}), "--check");
  EXPECT_EQ(complete({"github", "matrix", "-m", "m.yaml", "lin"}), "linux-a linux-b");
  EXPECT_EQ(complete({"github", "matrix", "-m", ""}), "");
  EXPECT_EQ(scratch.cuship({"completions", "csh"}).exit_code, 2);
}

}  // namespace
}  // namespace cuship::test
