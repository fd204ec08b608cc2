#include "base/json.hpp"
#include "config/yaml.hpp"
#include "github/job_setup.hpp"
#include "github/jobs.hpp"
#include "github/release_page.hpp"
#include "github/workflow_file.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

class Workflow : public ::testing::Test {
 protected:
  config::Matrix matrix(const std::string& variants) const {
    return config::parse_matrix(scratch / "configs/matrix.yaml", "project: {name: p}\nvariants: " + variants);
  }
  github::WorkflowUpdate prepare(const std::string& variants) const {
    return github::prepare_workflow(matrix(variants), file);
  }
  void write(const std::string& variants) const { write_file(file, prepare(variants).text); }

  Scratch scratch;
  fs::path file = scratch / "ci.yml";
};

TEST_F(Workflow, FlagsArchitecturesAndShardsRenameNoCheck) {
  write("[{name: gpu, cuda: 12.8, archs: 80, shards: 8}]");
  const auto update = prepare("[{name: gpu, cuda: 13.0, archs: [86, 90], cmake: {X: ON}, runner: big}]");
  EXPECT_TRUE(update.drift);
  EXPECT_THAT(update.findings, IsEmpty());
  EXPECT_THAT(update.text, AllOf(HasSubstr("    name: gpu\n"), HasSubstr("    name: all builds\n")));
}

TEST_F(Workflow, WarnsOfAVanishingCheckUntilItsNameIsKept) {
  write("[{name: old}]");
  const Findings findings = prepare("[{name: new}]").findings;
  ASSERT_THAT(rules_of(findings), ElementsAre("check-vanishes"));
  EXPECT_EQ(findings[0].subject, "old");
  EXPECT_THAT(prepare("[{name: new, check-name: old}]").findings, IsEmpty());
}

TEST_F(Workflow, ComparesWithAHandWrittenWorkflow) {
  write_file(file, "on: push\njobs:\n  lint: {}\n  b: {name: 'build (x64, 12.4)'}\n");
  const auto update = prepare("[{name: v, check-name: 'build (x64, 12.4)'}]");
  EXPECT_TRUE(update.replaces_foreign_file);
  ASSERT_EQ(update.findings.size(), 1U);
  EXPECT_EQ(update.findings[0].subject, "lint");
}

TEST_F(Workflow, NamesAreUniqueAndWithinGitHubsLimit) {
  const auto longest = matrix("[{name: " + std::string(80, 'n') + "}]").variants[0];
  EXPECT_LE(github::shard_job_name(longest, "256").size(), 100U);
  for (const std::string name : {"a", "all builds", "a / shard 2", "a / timings"}) {
    const Error error = error_from([&] { prepare("[{name: a}, {name: b, check-name: " + name + "}]"); });
    EXPECT_THAT(rules_of(error.findings()), ElementsAre("check-name-taken"));
  }
}

TEST_F(Workflow, AllowsDiskSpaceForEachTorchAndPython) {
  const auto needed = [&](const std::string& keys) {
    return github::gigabytes_needed(matrix("[{name: a, " + keys + "}]").variants);
  };
  EXPECT_EQ(needed("cache: false"), 0);
  const std::string cuda = "cuda: '13.0', archs: 80, python: ['3.12', '3.13']";
  EXPECT_GT(needed(cuda), 14);
  EXPECT_GT(needed(cuda + ", python-packages: [pytorch]"), needed(cuda));
  EXPECT_GT(needed(cuda + ", torch: ['2.9', '2.10']"), needed(cuda + ", torch: ['2.9']"));
}

TEST_F(Workflow, IsTheSameAsWindowsSavesIt) {
  const std::string saved = "\xEF\xBB\xBF" + replace_all(prepare("[{name: a}]").text, "\n", "\r\n");
  const std::u16string units = to_path(saved).u16string();
  for (const std::string& bytes :
       {saved, std::string(reinterpret_cast<const char*>(units.data()), 2 * units.size())}) {
    write_file(file, bytes);
    EXPECT_FALSE(prepare("[{name: a}]").drift);
  }
}

TEST_F(Workflow, KeepsEditedTriggersAndActionVersions) {
  std::string text = github::prepare_workflow(matrix("[{name: a}]"), file, "some/cuship@v1").text;
  text = replace_all(text, "  merge_group:\n", "  schedule:\n    - cron: 0 3 * * *\n");
  text = replace_all(text, "checkout@v6", "checkout@0123abcd # v6.1");
  write_file(file, replace_all(text, "\n", "\r\n"));
  EXPECT_FALSE(prepare("[{name: a}]").drift);
  const auto update = prepare("[{name: a}, {name: b}]");
  EXPECT_THAT(update.text,
              AllOf(HasSubstr("cron"), HasSubstr("some/cuship@v1"), Not(HasSubstr("checkout@v6"))));
  ASSERT_TRUE(update.drift);
  EXPECT_THAT(update.drift->message, HasSubstr("build-b:"));
  write_file(file, replace_all(text, "\non:", "\n'on':"));
  EXPECT_THAT(prepare("[{name: a}]").text, AllOf(HasSubstr("'on':"), HasSubstr("cron")));
}

TEST_F(Workflow, RefusesJobsThatCouldNotRun) {
  const auto rules = [&](const std::string& variants) {
    return rules_of(github::check_jobs(matrix(variants)));
  };
  EXPECT_THAT(rules("[{name: a, os: windows, container: x}]"), ElementsAre("container-on-windows"));
  EXPECT_THAT(rules("[{name: a, command: make, shards: 2}]"), ElementsAre());
  EXPECT_THAT(rules("[{name: a, cache: false, shards: 2}]"), ElementsAre("cannot-shard"));
  EXPECT_THAT(rules("[{name: a, cuda: 13.0, archs: 60}]"), ElementsAre("arch-unsupported"));
  EXPECT_THAT(rules("[{name: a, cuda: 12.0, archs: 60}]"), ElementsAre("host-compiler"));
  EXPECT_THAT(
      error_from([&] { github::prepare_workflow(matrix("[{name: a}]"), file, "a/b@v1\nrun: x"); }).what(),
      HasSubstr("does not name an action"));
}

TEST_F(Workflow, RefusesAMachineThatCannotBuildItsVariantAndSaysWhy) {
  for (const auto& [keys, why] :
       Environment{{"cuda: 11.8, archs: 60", "has no CUDA 11.8 for ubuntu-24.04"},
                   {"cuda: 12.4, archs: 60, cuda-from: nvidia", "has no CUDA 12.4 for ubuntu-24.04"},
                   {"cuda: host, archs: 80, cuda-from: nvidia", "needs a version"},
                   {"os: windows, cpu: arm64, cuda: 13.0, archs: 80", "starts at 13.4"},
                   {"os: windows, cuda: 11.8, archs: 80", "conda-forge has no CUDA 11.8"},
                   {"cpu: arm64, cuda: 12.6, profile: jetson", "for Tegra"},
                   {"container: quay.io/pypa/manylinux2014_x86_64", "need glibc 2.28"},
                   {"runner: macos-15", "does not run on macOS"},
                   {"runner: windows-2025", "its runner is windows-2025"},
                   {"timeout-minutes: 400", "after 360 minutes"}}) {
    const std::string variants = "[{name: a, " + keys + "}]";
    EXPECT_THAT(error_from([&] { prepare(variants); }).what(), HasSubstr(why));
  }
  for (const std::string keys :
       {"cuda: 11.8, archs: 60, runner: ubuntu-22.04", "cuda: 11.8, archs: 60, container: 'ubuntu:22.04'",
        "cuda: 11.8, archs: 60, container: 'nvidia/cuda:11.8.0-devel-ubuntu22.04'",
        "os: windows, cuda: 11.8, archs: 80, steps: [{run: install}]",
        "container: quay.io/pypa/manylinux_2_28_x86_64", "runner: [self-hosted], timeout-minutes: 900"})
    EXPECT_THAT(prepare("[{name: a, " + keys + "}]").findings, IsEmpty()) << keys;
  EXPECT_THAT(rules_of(prepare("[{name: a, cuda: host, archs: 80}]").findings),
              ElementsAre("toolkit-unpinned"));
}

TEST_F(Workflow, RefusesKeysThatGitHubWouldRefuseLater) {
  const std::string job = "runs-on: x, steps: [{run: y}]";
  for (const auto& [keys, why] :
       Environment{{"jobs: {j: {needs: b, " + job + "}}", "needs 'b', which is no variant"},
                   {"jobs: {j: {needs: k, " + job + "}, k: {needs: j, " + job + "}}", "waits for itself"},
                   {"jobs: {gate: {" + job + "}}", "has the id of"},
                   {"jobs: {j: {name: all builds, " + job + "}}", "also called"},
                   {"jobs: {j: {needs: publish, files: f, " + job + "}}", "runs after the release"},
                   {"jobs: {j: {runs-on: x, steps: [{name: y}]}}", "either 'uses' or 'run'"},
                   {"jobs: {j: {if: !cancelled() , " + job + "}}", "for a tag"},
                   {"release: {pypi: a}", "no variant that releases wheels"},
                   {"release: {notes: none.md}", "do not exist"},
                   {"rolling: {tag: t}", "names no branch"},
                   {"checkout: {path: sub}", "workspace's top"}}) {
    const std::string rest = "[{name: a}]\ngithub: {" + keys + "}";
    EXPECT_THAT(error_from([&] { prepare(rest); }).what(), HasSubstr(why));
  }
  EXPECT_THAT(
      rules_of(prepare("[{name: a}]\ngithub: {triggers: {push: {branches: main}}, rolling: {branch: dev}}")
                   .findings),
      ElementsAre("trigger-missing"));
}

TEST_F(Workflow, TheUsersStepsArriveAsTheyWereWritten) {
  const std::string text = prepare(R"([{name: a, timeout-minutes: 60, steps: [
      [{uses: a/b@v1, with: {number: 3.10, text: "3.10", flag: true, word: "true", empty: ""}}],
      {run: "  indented\n\ttab # no comment\n\n\n", if: "${{ !cancelled() }}"}]}]
github: {checkout: {Fetch_Depth: 5, lfs: true}})")
                               .text;
  EXPECT_THAT(text,
              AllOf(HasSubstr(" number: 3.10\n"), HasSubstr(" text: \"3.10\"\n"), HasSubstr(" flag: true\n"),
                    HasSubstr(" word: \"true\"\n"), HasSubstr(" empty: \"\"\n"), HasSubstr("time-limit: 54m"),
                    HasSubstr("fetch-depth: 5"), Not(HasSubstr("fetch-depth: 0"))));
  Findings ignored;
  const config::YamlNode root = config::parse_yaml(text, "w", ignored);
  const config::YamlNode& step = root.child("jobs")->child("build-a")->child("steps")->children.at(3);
  EXPECT_EQ(step.child("run")->text, "  indented\n\ttab # no comment\n\n\n");
  EXPECT_EQ(step.child("if")->text, "${{ !cancelled() }}");
}

TEST_F(Workflow, AUsersTextIsNeverATagOfTheTemplate) {
  const std::string text = prepare("[{name: a, steps: [{run: 'echo <%project%> {{project}}'}]}]").text;
  EXPECT_THAT(text, HasSubstr("echo <%project%> {{project}}"));
}

TEST_F(Workflow, NamesThePackagesOfNvidiasRepository) {
  const auto packages = [&](const std::string& keys) {
    return github::nvidia_packages(matrix("[{name: a, archs: 80, " + keys + "}]").variants[0]);
  };
  EXPECT_THAT(
      packages("cuda: 11.7, cuda-libraries: [cublas, nccl]"),
      ElementsAre("cuda-nvcc-11-7", "cuda-cudart-dev-11-7", "cuda-driver-dev-11-7", "libcublas-dev-11-7"));
  EXPECT_THAT(packages("cuda: 12.3"), IsEmpty());
}

TEST(ReleasePage, KnowsAPrereleaseByItsTag) {
  for (const char* tag : {"v2.0.0-rc1", "v1.0b2", "1.2.dev3", "tool-v1.0.0-beta.1", "v3-alpha"})
    EXPECT_TRUE(github::names_prerelease(tag)) << tag;
  for (const char* tag :
       {"v2.0.0", "b10018-1.2.0", "devtools-1.0", "v1.0+dev", "v1.0.post1", "v1.0-cu130", "latest"})
    EXPECT_FALSE(github::names_prerelease(tag)) << tag;
}

TEST_F(Workflow, TheJobMatrixHasOnlyIncludeEntries) {
  const Json json = Json::parse(github::job_matrix_json(
      matrix("[{name: a, os: windows, cuda: 12.10, archs: 80}, {name: b, cpu: arm64}]").variants));
  ASSERT_EQ(json.size(), 1U);
  EXPECT_EQ(json["include"][0]["cuda"], "12.10");
  EXPECT_EQ(json["include"][0]["runner"][0], "windows-2022");
  EXPECT_EQ(json["include"][1]["runner"][0], "ubuntu-24.04-arm");
}

TEST_F(Workflow, OurOwnIsCurrent) {
  const auto own = config::load_matrix(source_root() / "configs/matrix.yaml");
  const auto update = github::prepare_workflow(own, github::default_workflow_file(own.file));
  EXPECT_FALSE(update.drift) << "run: build/cuship github workflow -o .github/workflows/cuship.yml";
}

}  // namespace
}  // namespace cuship::test
