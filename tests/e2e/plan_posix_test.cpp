// `plan` shows every file that `build` writes, and every variable that it sets.

#include <regex>
#include <set>

#include "e2e/project.hpp"

namespace cuship::test {
namespace {

class PlanAndBuild : public ::testing::Test {
 protected:
  Json plan_with(const Strings& more = {}, const Environment& env = {}) const {
    Strings arguments = project.build_arguments(more);
    arguments.front() = "plan";
    return Json::parse(scratch.cuship(arguments, env).output).at("variants").at(0);
  }

  std::set<fs::path> all_files() const {
    std::set<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(scratch.path())) {
      if (!entry.is_directory()) files.insert(entry.path());
    }
    return files;
  }

  /// Returns the planned paths that the build did not write.
  Strings expect_only_planned_files(const Strings& more) const {
    // The build's home and temporary folders are watched too.
    const Environment env = {{"HOME", to_text(scratch / "home")}, {"TMPDIR", to_text(scratch / "tmp")}};
    scratch.make_empty("tmp");
    const std::set<fs::path> before = all_files();
    const Json writes = plan_with(more, env).at("writes");
    EXPECT_EQ(all_files(), before);
    project.must_build(more, env);
    const auto path_of = [&](const Json& output) { return scratch / output.at("path").get<std::string>(); };
    for (const fs::path& file : all_files()) {
      const auto holds_it = [&](const Json& output) { return is_within(file, path_of(output)); };
      EXPECT_TRUE(before.contains(file) || std::ranges::any_of(writes, holds_it)) << file;
    }
    Strings unwritten;
    for (const Json& output : writes) {
      if (fs::exists(path_of(output))) continue;
      EXPECT_EQ(output.at("optional"), true) << output;
      unwritten.push_back(output.at("path"));
    }
    return unwritten;
  }

  /// A script that saves its environment in a file of its own name, and then runs `rest`.
  std::string recorder(const std::string& name, const std::string& rest = "") const {
    return to_text(
        scratch.script("bin/" + name, "cat /proc/$$/environ >" + to_text(scratch / name) + "$1\n" + rest));
  }

  /// Holds what a step saw to what it inherited, with the plan's variables and the step's own laid over that.
  void expect_planned_environment(const Json& plan, const Json& step, const std::string& record,
                                  const Environment& env) const {
    Environment expected;
    if (step.at("clean_env") == false) {
      const Command cuship = scratch.cuship_command({}, env);
      expected = current_environment();
      for (const std::string& name : cuship.unset) expected.erase(name);
      for (const auto& [name, value] : cuship.env) expected[name] = value;
      for (const auto& [name, value] : plan.at("env").items()) expected[name] = value;
    }
    for (const auto& [name, value] : step.at("env").items()) expected[name] = value;

    Environment seen;
    for (const std::string& entry : split_exactly(read_file(scratch / record), '\0')) {
      if (entry.empty()) continue;
      // The folder of the preloaded libraries, or the one that a smoke test gets.
      static const std::regex temporary("[a-z/]+/cuship-[0-9]+/[0-9a-f]{16}|/[^:]*/tmp/cuship-[0-9a-f]{16}$");
      seen[entry.substr(0, entry.find('='))] =
          std::regex_replace(entry.substr(entry.find('=') + 1), temporary, "<temporary folder>");
    }
    EXPECT_EQ(seen, expected) << record;
  }

  const Scratch scratch{};
  const Project project{scratch};
};

}  // namespace

TEST_F(PlanAndBuild, AgreeOnTheFilesOfAReleaseWithACompanion) {
  project.write("k.cu",
                "__global__ void k() {}\nint main() { int v = 0; return cudaRuntimeGetVersion(&v); }\n");
  project.cmake("CUDA", "add_executable(k k.cu)\ninstall(TARGETS k)");
  const std::string keys =
      "cuda: host, archs: [80-virtual], bundle-runtime: companion, formats: [zip, tar.gz]";
  project.matrix(keys + ", smoke: bin/k, cmake: {CMAKE_CUDA_RUNTIME_LIBRARY: Shared}");
  EXPECT_THAT(expect_only_planned_files({}), IsEmpty());

  project.matrix(keys);
  EXPECT_THAT(expect_only_planned_files({"--version", "2"}),
              ElementsAre("dist/p-2-v-runtime.zip", "dist/p-2-v-runtime.tar.gz"));
}

TEST_F(PlanAndBuild, AgreeOnTheFilesUnderEveryOptionThatMovesThem) {
  project.small_program();
  EXPECT_THAT(expect_only_planned_files({"--no-cache", "--out", "o", "--work-dir", "w"}), IsEmpty());
  EXPECT_THAT(expect_only_planned_files({"--shard", "1/2"}), IsEmpty());
}

TEST_F(PlanAndBuild, AgreeOnTheEnvironmentOfACommandAndItsSmokeTest) {
  project.write("k.cu", "__global__ void k() {}\n");
  project.matrix(
      "cuda: host, archs: [80-virtual], env: {OWN: a b, MAKEFLAGS: -k}, stage: [k.fatbin], command: " +
      recorder("make", "nvcc -fatbin $NVCC_GENCODE k.cu") + ", smoke: " + recorder("smoke"));
  project.commit();
  scratch.make_empty("tmp");
  const Environment env = {{"TMPDIR", to_text(scratch / "tmp")}, {"NVCC_PREPEND_FLAGS", "-w"}};
  const Json plan = plan_with({"--jobs", "3"}, env);
  project.must_build({"--jobs", "3"}, env);
  expect_planned_environment(plan, plan["steps"][0], "make", env);
  expect_planned_environment(plan, plan["artifacts"][0]["hooks"][0], "smoke", env);
}

TEST_F(PlanAndBuild, AgreeOnTheEnvironmentOfEachCMakeStep) {
  project.small_program();
  for (const std::string name : {"cmake", "ninja"})
    recorder(name, "exec " + to_text(find_program(name).value()) + " \"$@\"");
  scratch.make_empty("tmp");
  const Environment env = {{"PATH", to_text(scratch / "bin") + ":" + get_env("PATH").value()},
                           {"TMPDIR", to_text(scratch / "tmp")}};
  const Json plan = plan_with({}, env);
  project.must_build({}, env);
  expect_planned_environment(plan, plan["steps"][0], "cmake-S", env);
  expect_planned_environment(plan, plan["steps"][1], "ninja-C", env);
  expect_planned_environment(plan, plan["steps"][2], "cmake--install", env);
}

TEST_F(PlanAndBuild, ThePlanWithholdsSecretsInTheEnvironment) {
  project.small_program();
  project.matrix("env: {API_TOKEN: hunter2}");
  const Environment env = {{"CUSHIP_REMOTE_CACHE", "http://localhost/|bearer-token=hunter2"}};
  const std::string shown =
      scratch.cuship({"plan", "-v", "-m", "project/matrix.yaml"}, env).output + dump(plan_with({}, env));
  EXPECT_THAT(shown, HasSubstr("API_TOKEN='<withheld>'"));
  EXPECT_THAT(shown, Not(HasSubstr("hunter2")));
}

}  // namespace cuship::test
