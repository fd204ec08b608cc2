// The compiler cache never returns stale code, and hits wherever it safely can.

#include <fmt/format.h>

#include "e2e/in_place.hpp"
#include "e2e/project.hpp"

namespace cuship::test {
namespace {

/// Each value ends up in the library as decimal text: in uncompressed PTX, or in a host string.
std::string gated_kernel(int first, int middle, int last, int host) {
  return fmt::format(R"(
#if __CUDA_ARCH__ == 800
#include "middle.h"
#endif
__global__ void k(int* p) {{
#if __CUDA_ARCH__ >= 900
  *p = {};
#elif __CUDA_ARCH__ >= 800
  p[0] = {};
  p[64] = FROM_HEADER;
#else
  *p = {};
#endif
}}
#ifndef __CUDA_ARCH__
const char* host() {{ return "{}"; }}
#endif
)",
                     last, middle, first, host);
}

void expect_rebuilt(const Built& built, const std::string& marker) {
  EXPECT_EQ(built.misses(), 1) << marker;
  EXPECT_TRUE(contains(built.staged("lib/libk.so"), marker)) << marker;
}

}  // namespace

TEST(Cache, AnEditForAnyOneArchitectureOrTheHostRebuilds) {
  const Scratch scratch;
  const auto expect_compiled_with = [&](const std::string& file, const std::string& text,
                                        const char* marker) {
    // The file keeps its size and time, so that only its contents tell.
    const auto time = fs::last_write_time(scratch / file);
    fs::last_write_time(scratch.write(file, text), time);
    const Executed run = must_exec(scratch, "nvcc -compress-mode=none -c k.cu",
                                   {"--archs", "75-virtual;80-virtual;90-virtual"});
    EXPECT_EQ(run.count("cuda_cache", "misses"), 1) << marker;
    EXPECT_TRUE(contains(read_file(scratch / "k.o"), marker)) << marker;
  };
  scratch.write("middle.h", "#define FROM_HEADER 5550001\n");
  scratch.write("k.cu", "");
  expect_compiled_with("k.cu", gated_kernel(1110001, 2220001, 3330001, 4440001), "3330001");
  expect_compiled_with("k.cu", gated_kernel(1110001, 2220002, 3330001, 4440001), "2220002");
  expect_compiled_with("k.cu", gated_kernel(1110001, 2220002, 3330002, 4440001), "3330002");
  expect_compiled_with("k.cu", gated_kernel(1110001, 2220002, 3330002, 4440002), "4440002");
  expect_compiled_with("middle.h", "#define FROM_HEADER 5550002\n", "5550002");
}

TEST(Cache, HitsInAnotherCheckoutButNotWithOtherFlagsOrTools) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_kernel();
  project.write("k.cu",
                "#ifndef V\n#define V 1\n#endif\nnamespace { __global__ void k(int* p) { *p = V; } }\n"
                "void f() { k<<<1, 1>>>(nullptr); }\n");
  const std::string keys = "cuda: host, archs: [80-virtual], compress-mode: none";
  project.matrix(keys);
  const Built first = project.must_build();
  EXPECT_EQ(first.misses(), 1);

  const Project other(scratch, "an other/chéck'out");
  fs::create_directories(other.path());
  fs::copy(project.path(), other.path(), fs::copy_options::recursive);
  const Built second = other.must_build();
  EXPECT_EQ(second.hits(), 1);
  EXPECT_EQ(second.misses(), 0);
  EXPECT_EQ(second.sha256(), first.sha256());

  expect_rebuilt(project.must_build({}, {{"NVCC_APPEND_FLAGS", "-DV=7770001"}}), "7770001");
  expect_rebuilt(project.must_build({}, {{"CUDAToolkit_ROOT", to_text(cuda_12_4())}}), ".version 8.4");
}

TEST(Cache, AHostCompilerThatChangesUnderTheSameNameRebuilds) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_kernel();
  project.write("k.cu", "__global__ void k() {}\nconst char* host() { return WHO; }\n");
  const auto compiler = [&](const std::string& who) {
    return scratch.script("bin/g++", "exec g++ '-DWHO=\"" + who + "\"' \"$@\"");
  };
  project.matrix("cuda: host, archs: [80-virtual], host-compiler: " + to_text(compiler("compiler-one")));
  expect_rebuilt(project.must_build(), "compiler-one");
  compiler("compiler-two");
  expect_rebuilt(project.must_build(), "compiler-two");
}

TEST(Cache, ANewHeaderThatHidesAnotherOrIsProbedForRebuilds) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program();
  project.write(
      "include/value.h",
      "#if __has_include(\"extra.h\")\n#define VALUE \"probed\"\n#else\n#define VALUE \"first\"\n#endif\n");
  project.must_build();
  project.write("include/unrelated.h", "");
  EXPECT_EQ(project.must_build().hits("cpp_cache"), 1);
  project.write("include/extra.h", "");
  EXPECT_TRUE(contains(project.must_build().staged("bin/app"), "probed"));
  project.write("value.h", "#define VALUE \"nearer\"\n");
  EXPECT_TRUE(contains(project.must_build().staged("bin/app"), "nearer"));
}

TEST(Cache, AFileThatTheAssemblerEmbedsCounts) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program();
  project.write("include/value.h", "asm(\".data\\n.incbin \\\"" + to_text(project.path() / "blob") +
                                       "\\\"\\n.text\");\n#define VALUE \"\"\n");
  project.write("blob", "blob-one");
  project.must_build();
  project.write("blob", "blob-two");
  const Built built = project.must_build();
  EXPECT_TRUE(contains(built.staged("bin/app"), "blob-two"));
  EXPECT_EQ(project.must_build().hits("cpp_cache"), 1);
}

TEST(Cache, AHeaderListedByItsRealPathIsNotCheckedInTheOtherCheckout) {
  const Scratch scratch;
  const Project first(scratch, "a");
  const Project second(scratch, "b");
  // GCC lists a system header by its real path when that is the shorter one.
  std::string detour;
  for (int i = 0; i < 20; ++i) detour += "/../include";
  for (const Project* project : {&first, &second}) {
    project->small_program();
    project->cmake("CXX",
                   "add_executable(app main.cpp)\ninstall(TARGETS app)\ntarget_compile_options(app PRIVATE "
                   "-isystem${CMAKE_SOURCE_DIR}/include" +
                       detour + ")");
  }
  second.write("include/value.h", "#define VALUE \"second\"\n");
  first.must_build();
  EXPECT_TRUE(contains(second.must_build().staged("bin/app"), "second"));
}

TEST(Cache, IgnoresAndLeavesAloneTheUsersOwnCcache) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program(
      "set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE ccache)\n"
      "set_property(TARGET app PROPERTY CXX_COMPILER_LAUNCHER sccache)");
  const fs::path config = scratch.write("theirs/ccache.conf", "disable = true\n");
  const Environment env = {
      {"CCACHE_DIR", to_text(config.parent_path())}, {"CCACHE_RECACHE", "1"}, {"CCACHE_NODEPEND", "1"}};
  project.must_build({}, env);
  EXPECT_EQ(project.must_build({}, env).hits("cpp_cache"), 1);
  EXPECT_EQ(std::distance(fs::directory_iterator(config.parent_path()), {}), 1);
  EXPECT_EQ(read_file(config), "disable = true\n");
}

TEST(Cache, KeepsWhatHasRestedAndPrunesOnRequest) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program();
  const auto build_value = [&](const std::string& value, const Strings& more = {}) {
    project.write("include/value.h", "#define VALUE \"" + value + "\"\n");
    return project.must_build(more).hits("cpp_cache");
  };
  build_value("old");
  for (const auto& entry : fs::recursive_directory_iterator(scratch / "cache/ccache")) {
    fs::last_write_time(entry.path(), fs::file_time_type::clock::now() - std::chrono::hours(400 * 24));
  }
  build_value("new");
  EXPECT_EQ(build_value("old"), 1);
  EXPECT_EQ(build_value("new", {"--prune-cache"}), 1);
  EXPECT_EQ(build_value("new"), 1);
  EXPECT_EQ(build_value("old"), 0);
}

TEST(Cache, PrunesOnceAfterAllVariantsAndKeepsTheKernelsOfAHit) {
  const Scratch scratch;
  const Project project(scratch);
  project.write("k.cu", "__global__ void k(int* p) { *p = 1; }\n");
  project.write(
      "matrix.yaml",
      "schema: 1\nproject: {name: p, source: ., version: '1'}\n"
      "defaults: {command: nvcc -c k.cu, force-archs: true, stage: k.o}\nvariants:\n"
      "  - {name: v, cuda: host, archs: [80-virtual]}\n  - {name: w, cuda: host, archs: [90-virtual]}\n");
  const auto build_both = [&] {
    const ProcessResult result =
        scratch.cuship({"build", "-m", "project/matrix.yaml", "--prune-cache", "--json"}, every_fingerprint);
    const Json variants = Json::parse(result.output).at("variants");
    return fmt::format(
        "{} hits, {} reused",
        variants[0]["cuda_cache"]["hits"].get<int>() + variants[1]["cuda_cache"]["hits"].get<int>(),
        variants[0]["device_cache"]["reused"].get<int>() + variants[1]["device_cache"]["reused"].get<int>());
  };
  EXPECT_EQ(build_both(), "0 hits, 0 reused");
  EXPECT_EQ(build_both(), "2 hits, 2 reused");
  project.write("k.cu", read_file(project.path() / "k.cu") + "int declared();\n");
  EXPECT_EQ(build_both(), "0 hits, 2 reused");
}

}  // namespace cuship::test
