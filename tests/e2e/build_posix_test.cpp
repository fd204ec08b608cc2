// How a build behaves when things go wrong around it. None of this needs CUDA.

#include <csignal>
#include <future>
#include <thread>

#include "e2e/project.hpp"

namespace cuship::test {
namespace {

/// A g++ that runs `action` before it compiles a file whose name holds `name`.
std::string compiler_that(const Scratch& scratch, const std::string& name, const std::string& action) {
  const std::string script =
      "case \"$*\" in *'-###'*) ;; *-c*" + name + "*) " + action + ";; esac\nexec g++ \"$@\"";
  return "host-compiler: " + to_text(scratch.script("bin/g++", script));
}

std::string wait_for_line(const fs::path& file) {
  for (int attempt = 0; attempt < 6000 && !(fs::exists(file) && read_file(file).ends_with('\n')); ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return std::string(trim(read_file(file)));
}

bool is_running(const std::string& pid) {
  return !contains(capture({"cat", "/proc/" + pid + "/stat"}).value_or(") Z "), ") Z ");
}

struct Stopped {
  int status = 0;
  std::string compiler;  ///< The id of the process that was compiling.
};

/// Signals cuship while it hangs in the second of two compiles.
Stopped stop_in_mid_compile(const Scratch& scratch, const Project& project, int signal) {
  project.small_program("target_sources(app PRIVATE slow.cpp)");
  project.write("slow.cpp", "");
  const std::string marker = to_text(scratch / "compiler.pid");
  project.matrix("jobs: 1, " +
                 compiler_that(scratch, "slow.cpp",
                               "[ -e " + marker + " ] || { echo $$ >" + marker + "; exec sleep 600; }"));
  Command command = scratch.cuship_command(project.build_arguments());
  command.argv.insert(command.argv.begin(), {"sh", "-c", "echo $$ >cuship.pid; exec \"$@\"", "sh"});
  auto running = std::async(std::launch::async, [&] { return run(command); });
  const std::string compiler = wait_for_line(marker);
  kill(std::stoi(wait_for_line(scratch / "cuship.pid")), signal);
  return {running.get().exit_code, compiler};
}

}  // namespace

TEST(Build, ShowsTheFirstErrorAndACommandThatRepeatsIt) {
  const Scratch scratch;
  const Project project(scratch, "my project");
  project.small_program();
  project.write("include/value.h", "\nint broken = undeclared;\n");
  const Built built = project.build();
  EXPECT_EQ(built.status, 3);
  const Json& error = built.variant["findings"].back();
  EXPECT_EQ(error["file"], to_text(project.path() / "include/value.h"));
  EXPECT_EQ(error["line"], 2);
  EXPECT_THAT(read_file(built.workspace() / "build.log"), HasSubstr("undeclared"));

  const std::string fix = split(error["fix"].get<std::string>(), "\n").at(0);
  EXPECT_THAT(run({.argv = {"sh", "-c", fix.substr(fix.find("sh "))}}).output, HasSubstr("undeclared"));
}

TEST(Build, ExplainsALinkThatPassesTwoGigabytes) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program();
  project.write("main.cpp",
                "char a[1500000000], b[1500000000], c[1500000000];\nint main(int i, char**) { return a[i] + "
                "b[i] + c[i]; }\n");
  const Built built = project.build();
  EXPECT_THAT(built.rules(), Contains("link-overflow"));
  EXPECT_THAT(built.messages, HasSubstr("split the library"));
}

TEST(Build, ShowsWhereConfigureFailed) {
  const Scratch scratch;
  const Project project(scratch);
  project.cmake("NONE", "message(FATAL_ERROR \"needs libfoo\")");
  project.matrix("");
  const Built built = project.build();
  EXPECT_EQ(built.status, 3);
  EXPECT_THAT(built.messages, HasSubstr("CMakeLists.txt:3: error"));
  EXPECT_THAT(built.messages, HasSubstr("needs libfoo"));
}

TEST(Build, ACompileKilledForMemoryIsRetriedWithFewerJobs) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program();
  const std::string kill_self =
      "echo 'g++: fatal error: Killed signal terminated program cc1plus' >&2; exit 1";
  project.matrix("jobs: 4, " + compiler_that(scratch, "main.cpp",
                                             "mkdir " + to_text(scratch / "once") + " 2>/dev/null && { " +
                                                 kill_self + "; }"));
  const Built built = project.must_build();
  EXPECT_THAT(built.messages, HasSubstr("compiling main.cpp was killed, most likely for want of memory"));
  EXPECT_EQ(built.variant["jobs"], 2);
  EXPECT_THAT(scratch.cuship({"plan", "-m", "project/matrix.yaml", "--write-timings", "t.json"}).exit_code,
              0);
  EXPECT_GT(Json::parse(read_file(scratch / "t.json"))["compiles"].front()["memory"], 1'000'000);
}

TEST(Build, CtrlCLeavesNoCompilerAndNoArchive) {
  const Scratch scratch;
  const Stopped stopped = stop_in_mid_compile(scratch, Project(scratch), SIGINT);
  EXPECT_EQ(stopped.status, 130);
  EXPECT_FALSE(is_running(stopped.compiler));
  EXPECT_FALSE(fs::exists(scratch / "dist"));
}

TEST(Build, AKilledBuildResumesWithWhatItHadCompiled) {
  const Scratch scratch;
  const Project project(scratch);
  EXPECT_EQ(stop_in_mid_compile(scratch, project, SIGKILL).status, 137);
  const Built resumed = project.must_build();
  EXPECT_EQ(resumed.hits("cpp_cache"), 1);
  EXPECT_EQ(resumed.misses("cpp_cache"), 1);
}

TEST(Build, TwoAtOnceBothSucceed) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program();
  auto other = std::async(std::launch::async, [&] { return project.must_build(); });
  EXPECT_EQ(project.must_build().sha256(), other.get().sha256());
  EXPECT_EQ(run({.argv = {"sha256sum", "-c", "SHA256SUMS"}, .folder = scratch / "dist"}).exit_code, 0);
}

TEST(Build, StagesByPatternAndRefusesOneThatMatchesNothing) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program(
      "add_library(x SHARED x.cpp)\nset_target_properties(x PROPERTIES VERSION 1.2 SOVERSION 1)\n"
      "target_link_options(app PRIVATE -Wl,--no-as-needed)\ntarget_link_libraries(app x)");
  project.write("x.cpp", "int x;\n");
  project.write("LICENSE", "text");
  project.matrix(
      "stage: [{from: app, to: bin}, {from: libx.so, to: lib}, {source: LIC*}], smoke: bin/app, prefix: top");
  project.must_build();
  scratch.must_run({"tar", "-xf", "dist/p-1-v.tar.zst"});
  EXPECT_EQ(fs::read_symlink(scratch / "top/lib/libx.so.1"), "libx.so.1.2");
  EXPECT_EQ(read_file(scratch / "top/LICENSE"), "text");
  EXPECT_EQ(scratch.must_run({"top/bin/app"}), "first\n");

  project.matrix("stage: [bin/app, '*.dll']");
  const Built built = project.build();
  EXPECT_EQ(built.status, 2);
  EXPECT_THAT(built.rules(), ElementsAre("stage-unmatched", "stage-unmatched"));
  EXPECT_THAT(built.messages, HasSubstr("did you mean 'app'?"));
}

TEST(Build, NeverInstallsOutsideTheRelease) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program("install(FILES main.cpp DESTINATION " + to_text(scratch / "etc") + ")");
  EXPECT_THAT(project.build().messages, HasSubstr("outside the release"));
  EXPECT_FALSE(fs::exists(scratch / "etc"));
}

TEST(Build, AFailedLastCheckKeepsTheEarlierRelease) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program();
  project.matrix("smoke: [sh, -c, 'test -z \"$LEAK\" && bin/app | grep first']");
  project.must_build({}, {{"LEAK", "1"}});
  project.write("include/value.h", "#define VALUE \"other\"\n");
  const Built smoked = project.build();
  EXPECT_EQ(smoked.status, 1);
  EXPECT_THAT(smoked.rules(), Contains("smoke-failed"));

  project.write("include/value.h",
                "#define VALUE \"a longer value, so that the archive grows by some bytes\"\n");
  project.matrix("max-size: 1kB");
  const Built large = project.build();
  EXPECT_EQ(large.status, 1);
  EXPECT_THAT(large.messages, HasSubstr("bin/app"));
  EXPECT_THAT(large.messages, HasSubstr("it has grown by"));
  EXPECT_EQ(scratch.cuship({"verify", "dist/p-1-v.manifest.json"}).exit_code, 0);
}

TEST(Build, StartsFromAPreset) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program(
      "target_compile_definitions(app PRIVATE \"VALUE=\\\"${WORD}-${CMAKE_BUILD_TYPE}\\\"\")");
  project.write("include/value.h", "");
  project.write("CMakePresets.json",
                R"({"version": 3, "configurePresets": [{"name": "small", "generator": "Unix Makefiles",
    "binaryDir": "${sourceDir}/out", "cacheVariables": {"WORD": "preset", "CMAKE_BUILD_TYPE": "MinSizeRel"}}]})");
  project.matrix("preset: small");
  EXPECT_TRUE(contains(project.must_build().staged("bin/app"), "preset-MinSizeRel"));
  EXPECT_FALSE(fs::exists(project.path() / "out"));
}

TEST(Build, WithNoNameSkipsWhatThisMachineCannotBuild) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program();
  project.write("matrix.yaml",
                "schema: 1\nproject: {name: p, source: .}\nvariants:\n  - {name: here}\n  - {name: there, "
                "os: windows}\n"
                "  - {name: old, cuda: '12.5', archs: [80]}\n");
  project.commit();
  scratch.must_run({"git", "-C", "project", "tag", "v2.1.0"});
  const ProcessResult result = scratch.cuship({"build", "-m", "project/matrix.yaml", "--json"});
  EXPECT_EQ(result.exit_code, 0) << result.errors;
  EXPECT_EQ(Json::parse(result.output)["skipped"].size(), 2);
  EXPECT_TRUE(fs::exists(scratch / "dist/p-2.1.0-here.tar.zst"));
}

}  // namespace cuship::test
