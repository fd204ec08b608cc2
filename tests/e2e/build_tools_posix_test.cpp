#include "e2e/project.hpp"

namespace cuship::test {

TEST(BuildTools, ComeFromCondaForgeWhereTheMachinesAreTooOld) {
  const Scratch scratch;
  scratch.share_installs();
  scratch.script("old/cmake", "echo cmake version 3.16.3");
  scratch.script("old/ninja", "echo 1.8.2");
  scratch.script("old/ccache", "echo ccache version 4.2");
  const Project project(scratch);
  project.write("long.cpp", "int f();\nint main() { return f(); }\n");
  project.write("short one.cpp", "int f() { return 0; }\n");
  project.write("unwanted.cpp", "#error no target needs this\n");
  project.cmake("CXX", R"(add_library(deep STATIC "short one.cpp")
add_library(unwanted STATIC unwanted.cpp)
add_executable(app long.cpp)
target_link_libraries(app deep)
file(GENERATE OUTPUT scans CONTENT $<TARGET_PROPERTY:app,CXX_SCAN_FOR_MODULES>)
install(TARGETS app))");
  project.matrix("targets: app, jobs: 1");
  const Environment env = {{"PATH", to_text(scratch / "old") + ":" + get_env("PATH").value()}};
  const Built built = project.must_build({"--install-toolkit"}, env);
  const Json tools = built.manifest(scratch)["tools"];
  EXPECT_THAT(tools.dump(), AllOf(HasSubstr("3.31.8"), HasSubstr("1.13.2"), HasSubstr("4.14")));
  EXPECT_EQ(read_file(built.workspace() / "build/scans"), "OFF");

  project.write("unwanted.cpp", "import std;\n");
  EXPECT_EQ(project.must_build({}, env).hits("cpp_cache"), 2);
  EXPECT_EQ(read_file(built.workspace() / "build/scans"), "");
}

}  // namespace cuship::test
