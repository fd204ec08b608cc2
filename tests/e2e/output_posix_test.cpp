// What a build and a plan show to people: the summary, errors, live progress and the trace.

#include "e2e/project.hpp"

namespace cuship::test {
namespace {

class Output : public ::testing::Test {
 protected:
  static Strings lines_from(const std::string& text, const std::string& start) {
    return split(text.substr(std::min(text.find(start), text.size())), "\n");
  }

  const Scratch scratch;
  const Project project{scratch};
};

TEST_F(Output, AGoodBuildEndsInAFewLinesAndItsTraceHasEveryStep) {
  project.small_kernel("set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)");
  project.matrix("cuda: host, archs: [80-real, 90-virtual], gpus: [A100, H100], bundle-runtime: true");
  const Built built = project.must_build({"--trace", "trace.json"});
  EXPECT_THAT(
      lines_from(built.messages, "v: done"),
      ElementsAre("v: done", HasSubstr("p-1-v.tar.zst ("),
                  ::testing::ContainsRegex("device code: libcudart.*%, libk.so"), HasSubstr("manifest.json"),
                  HasSubstr("native on 8.0"), HasSubstr("JIT on 9.0"), HasSubstr("driver 580+"),
                  HasSubstr("compile "), HasSubstr("k.cu "), AllOf(HasSubstr("sm_80 "), HasSubstr("sm_90 ")),
                  HasSubstr("CUDA 0 of 1 hits, kernels 0 of 2 reused"), HasSubstr("first build")));
  EXPECT_EQ(built.variant["slowest_archs"].size(), 2U);

  const auto events_of = [&](const char* file) {
    Strings names;
    std::map<std::int64_t, std::vector<std::pair<std::int64_t, std::int64_t>>> rows;
    const Json trace = Json::parse(read_file(scratch / file));
    for (const Json& event : trace["traceEvents"]) {
      if (event["ph"] != "X") continue;
      names.push_back(event["name"]);
      const std::int64_t begin = event["ts"];
      const std::int64_t end = begin + event["dur"].get<std::int64_t>();
      EXPECT_LE(0, begin);
      // A viewer drops events that overlap on one row without nesting.
      for (const auto& [other_begin, other_end] : rows[event["tid"]])
        EXPECT_FALSE((other_begin < begin && begin < other_end && other_end < end) ||
                     (begin < other_begin && other_begin < end && end < other_end))
            << event;
      rows[event["tid"]].emplace_back(begin, end);
    }
    return names;
  };
  EXPECT_THAT(events_of("trace.json"),
              ::testing::IsSupersetOf({"configure", "compile", "pack", "k.cu", "cache miss", "cicc 80",
                                       "cicc 90", "ptxas 80", "fatbinary", "host compiler", "libk.so"}));
  EXPECT_THAT(project.must_build({"--trace", "warm.json", "-v"}).messages,
              AllOf(HasSubstr("A100, A30"), HasSubstr("build.log")));
  EXPECT_THAT(events_of("warm.json"), AllOf(Contains("cache hit"), Not(Contains(HasSubstr("cicc")))));

  scratch.write("a.c", "int a;\n");
  ASSERT_EQ(scratch.cuship({"exec", "--trace", "exec.json", "--", "gcc", "-c", "a.c"}).exit_code, 0);
  EXPECT_THAT(events_of("exec.json"), ::testing::IsSupersetOf({"a.c", "cache miss"}));
  EXPECT_THAT(scratch.cuship(project.build_arguments({"--trace", "project"})).errors,
              HasSubstr("--trace names a folder"));
}

TEST_F(Output, AnErrorIsPrintedOnceAtItsTruePlace) {
  project.write("src/k.cu", "#include \"k.h\"\n");
  project.write("src/k.h", "\nint broken = nowhere;\n");
  project.cmake("CXX", "find_package(CUDA REQUIRED)\ncuda_add_library(k SHARED src/k.cu)");
  project.write("Makefile", "all:\n\tcd src && nvcc -c k.cu\n");
  for (const std::string way : {"force-archs: true", "command: make"}) {
    project.matrix("cuda: host, archs: [80-virtual], " + way);
    const Built built = project.build();
    const std::string header = to_text(project.path() / "src/k.h");
    EXPECT_EQ(built.variant["findings"].back()["file"], header) << built.messages;
    Strings errors = split(built.messages, "\n");
    std::erase_if(errors, [](const std::string& line) { return !contains(line, "\"nowhere\""); });
    EXPECT_THAT(errors, ElementsAre(StartsWith(header + "(2): error")));
    EXPECT_THAT(lines_from(built.messages, "fix: "),
                ElementsAre(::testing::EndsWith("/repeat.sh"), ::testing::EndsWith("/build.log")));
  }
}

TEST_F(Output, ACommandsOwnOutputReachesTheJobsLogOnlyWhenItFails) {
  project.write("build.sh", "echo early; seq 30; exit 1");
  project.matrix("command: [sh, build.sh]");
  EXPECT_THAT(project.build().messages, Not(HasSubstr("early")));
  EXPECT_THAT(project.build({}, {{"GITHUB_ACTIONS", "true"}}).messages,
              ::testing::ContainsRegex("::group::.*::stop-commands::.*\nearly\n.*::endgroup::"));
}

TEST_F(Output, ATerminalShowsAClockTheRunningFileAndTheTimeLeft) {
  project.small_program();
  const fs::path slow =
      scratch.script("slow-g++", "case \"$*\" in *-c*main.cpp*) sleep 3;; esac; exec g++ \"$@\"");
  project.matrix("cache: false, host-compiler: " + to_text(slow));
  const auto screen = [&] {
    Command command = scratch.cuship_command(project.build_arguments(), {{"TERM", "xterm"}});
    command.terminal_width = 100;
    return run(command).errors;
  };
  const std::string first = screen();
  EXPECT_THAT(first,
              AllOf(::testing::ContainsRegex("[0-9]:[0-5][0-9] v: compile"), HasSubstr("\n  0:00 main.cpp"),
                    ::testing::ContainsRegex("\n  0:0[1-9] main.cpp"), Not(HasSubstr(" left"))));
  EXPECT_THAT(first.substr(first.rfind("\x1b[J")), StartsWith("\x1b[Jv: done"));
  EXPECT_THAT(screen(), ::testing::ContainsRegex("v: compile, about 0:(0[1-9]|[1-5][0-9]) left"));
}

TEST_F(Output, APlanFitsOnAScreenAndFillsInVariables) {
  project.small_kernel();
  project.matrix("cuda: host, archs: [80], cmake: {STUB: '${CUDA_HOME}/stub', OWN: '${CMAKE_BINARY_DIR}'}");
  const auto plan = [&](const Strings& more) {
    Strings arguments = {"plan", "-m", "project/matrix.yaml"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return scratch.cuship(arguments).output;
  };
  EXPECT_THAT(split(plan({}), "\n"),
              AllOf(::testing::SizeIs(::testing::Le(14U)), Contains(HasSubstr("p-1-v.tar.zst"))));
  EXPECT_THAT(plan({"-v"}), AllOf(HasSubstr("-DSTUB=" + to_text(resolved(cuda_root())) + "/stub"),
                                  HasSubstr("-DOWN=${CMAKE_BINARY_DIR}")));
  project.matrix("axes: {cuda: ['12.4', '12.8', '13.0'], cpu: [x64, arm64]}, archs: [80]");
  EXPECT_THAT(split(plan({}), "\n"), AllOf(::testing::SizeIs(8U), Contains(HasSubstr("v-12.8-arm64"))));
}

}  // namespace
}  // namespace cuship::test
