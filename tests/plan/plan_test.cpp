#include "plan/plan.hpp"

#include "support/support.hpp"

namespace cuship::test {
namespace {

plan::Facts facts_with_cmake(const std::string& version) {
  plan::Facts facts{.resources = {4, 16'000'000'000}};
  facts.programs.cmake = host::Program{"cmake", Version::parse(version).value()};
  facts.programs.ccache = host::Program{"ccache", {{4, 9}}};
  return facts;
}

plan::Plan plan_of(const std::string& keys, const plan::Facts& facts = facts_with_cmake("3.25.1")) {
  const config::Matrix matrix = config::parse_matrix(
      "m.yaml", "schema: 1\nproject: {name: p, source: .}\nvariants:\n  - {name: v, " + keys + "}\n");
  return plan::make_plan(matrix.project, matrix.variants.at(0), facts);
}

std::string only_finding(const plan::Plan& plan) {
  EXPECT_EQ(plan.findings.size(), 1);
  return plan.findings.empty() ? "" : to_string(plan.findings[0]);
}

std::string reason_for(const plan::Plan& plan, const std::string& topic) {
  return std::find_if(plan.reasons.begin(), plan.reasons.end(),
                      [&](const auto& reason) { return reason.topic == topic; })
      ->text;
}

}  // namespace

TEST(Plan, RejectsWhatTheToolkitLacksAndSaysWhereItIs) {
  const plan::Plan old = plan_of("cuda: '13.0', archs: [60, 70, 80]");
  ASSERT_THAT(rules_of(old.findings), ElementsAre("arch-unsupported", "arch-unsupported"));
  EXPECT_THAT(old.findings[0].fix, HasSubstr("starts at 75"));
  EXPECT_THAT(old.findings[0].fix, HasSubstr("12.9"));
  EXPECT_EQ(old.findings[1].location.column, old.findings[0].location.column + 4);

  EXPECT_THAT(only_finding(plan_of("cuda: 12.8.1, archs: [120a-real, 121a-real]")),
              HasSubstr("121a [arch-unsupported]\n  fix: it needs CUDA 12.9"));
  EXPECT_THAT(only_finding(plan_of("cuda: '13.0', archs: [101]")), HasSubstr("write 110"));
  EXPECT_THAT(only_finding(plan_of("cuda: '12.9', archs: [110a]")), HasSubstr("write 101a"));
  EXPECT_THAT(only_finding(plan_of("cuda: '13.0', archs: [120-real, 120f]")), HasSubstr("arch-conflict"));
  EXPECT_THAT(plan_of("cuda: '13.0', archs: [120-virtual, 120f, 120a]").findings, IsEmpty());
}

TEST(Plan, SplitsIntoTheGenerationsThatArePromisedOrElseListed) {
  const auto parts_of = [](const std::string& keys) {
    const plan::Plan plan = plan_of("cuda: '13.0', split: generations, " + keys);
    Strings parts;
    for (const plan::Artifact* lead : plan.leads()) {
      if (lead->is_part()) parts.push_back(lead->part.name + " " + ::testing::PrintToString(lead->part.gpus));
    }
    return parts;
  };
  EXPECT_THAT(parts_of("archs: [75-virtual, 86-real, 87-real, 120a-real], formats: [zip, whl]"),
              ElementsAre("turing { 75 }", "ampere { 80, 86 }", "blackwell { 100, 103, 120, 121 }"));
  EXPECT_THAT(parts_of("archs: [75, 80], gpus: [A100, H100]"),
              ElementsAre("ampere { 80, 86 }", "hopper { 90 }"));
  EXPECT_THAT(plan_of("cuda: '13.0', archs: 80, split: {name: a, gpus: L4}").pins.gpus, ElementsAre("8.9"));
}

TEST(Plan, WarnsOfAMisspeltLibraryAtItsPlace) {
  EXPECT_THAT(
      only_finding(plan_of("cuda: '13.0', archs: [80], cuda-libraries: [cuBLAS, cusprase]")),
      ::testing::AllOf(HasSubstr("m.yaml:4:"), HasSubstr("warning"), HasSubstr("did you mean 'cusparse'?")));
}

TEST(Plan, TellsCmakeWhereTheToolkitHasNccl) {
  plan::Facts facts = facts_with_cmake("3.25.1");
  facts.toolkit =
      host::Toolkit{"/t", "/t/bin/nvcc", {{13, 0}}, host::Layout::cache, {"/t/targets/x/lib", "/t/lib"}};
  facts.environment["CMAKE_PREFIX_PATH"] = "/own";
  const auto prefixes = [&](const std::string& library) {
    return plan::build_variable(plan_of("cuda: host, archs: [80], cuda-libraries: " + library, facts),
                                "CMAKE_PREFIX_PATH");
  };
  EXPECT_EQ(prefixes("NCCL"), "/own:/t/targets/x");
  EXPECT_EQ(prefixes("cublas"), "/own");
}

TEST(Plan, GivesCppTheCcclFolderWhereCmakeDoesNot) {
  for (const auto& [cmake, lacks] :
       {std::pair("3.31.6", true), {"3.31.9", false}, {"4.1.0", true}, {"4.2.0", false}}) {
    plan::Facts facts = facts_with_cmake(cmake);
    facts.toolkit = host::Toolkit{.version = {{13, 0}}};
    facts.cccl_folder = "/t/cccl";
    const plan::Plan plan = plan_of("cuda: host, archs: [80]", facts);
    EXPECT_EQ(has(plan.configure->argv, "-DCMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES=/t/cccl"), lacks) << cmake;
  }
}

TEST(Plan, GivesMsvcTheStandardPreprocessorFromCuda13_2) {
  EXPECT_THAT(plan_of("os: windows, cuda: '13.2', archs: [80]").cuda_flags,
              Contains("-Xcompiler=/Zc:preprocessor"));
  EXPECT_THAT(plan_of("os: windows, cuda: '13.1', archs: [80]").cuda_flags, Not(Contains(HasSubstr("Zc"))));
}

TEST(Plan, GivesWindowsToolsTheVariablesThatTheyNeed) {
  const std::string keys = "os: windows, cuda: '13.0', archs: [80], ";
  const plan::Plan wheel = plan_of(keys + "python: '3.12'");
  EXPECT_EQ(wheel.env.at("DISTUTILS_USE_SDK"), "1");
  EXPECT_EQ(wheel.env.at("CMAKE_GENERATOR"), "Ninja");
  EXPECT_EQ(plan_of(keys + "python: '3.12', env: {CMAKE_GENERATOR: own}").env.at("CMAKE_GENERATOR"), "own");
  // Ninja would ignore the --config of a command's own `cmake --build`.
  const plan::Plan command = plan_of(keys + "command: nmake");
  EXPECT_FALSE(command.env.contains("CMAKE_GENERATOR"));

  plan::Facts facts = facts_with_cmake("3.25.1");
  facts.toolkit = host::Toolkit{.version = {{13, 0}}};
  const plan::Plan cmake = plan_of(keys + "force-archs: true", facts);
  EXPECT_EQ(cmake.env.at("CUDA_NVCC_EXECUTABLE"), to_text(cmake.workspace.nvcc_shim()));

  const Environment with_jobs =
      plan::make_exec_plan("n", ".", command.variant, command.facts, {"nmake"}, "w", true).compile.at(0).env;
  EXPECT_FALSE(with_jobs.contains("MAKEFLAGS"));
  EXPECT_THAT(with_jobs.at("GNUMAKEFLAGS"), ::testing::StartsWith("-j"));
}

TEST(Plan, WarnsOfAServersArmToolkitForJetson) {
  plan::Facts facts = facts_with_cmake("3.25.1");
  facts.toolkit = host::Toolkit{.version = {{12, 9}}, .library_folders = {"/t/targets/sbsa-linux/lib"}};
  EXPECT_THAT(rules_of(plan_of("cpu: arm64, cuda: host, archs: [87], gpus: ['8.7']", facts).findings),
              ElementsAre("toolkit-arm-build"));
  EXPECT_THAT(plan_of("cpu: arm64, cuda: host, archs: [90], gpus: [H100]", facts).findings, IsEmpty());
}

TEST(Plan, AsksAToolkitNewerThanItsTables) {
  EXPECT_FALSE(has_errors(plan_of("cuda: '13.9', archs: [107]").findings));
  EXPECT_THAT(plan_of("cuda: '13.9', profile: broad").pins.archs, Not(IsEmpty()));
  plan::Facts facts = facts_with_cmake("4.4");
  facts.toolkit = host::Toolkit{.version = {{13, 9, 1}}};
  facts.toolkit_targets = {{107}};
  EXPECT_THAT(plan_of("cuda: host, archs: [107]", facts).findings, IsEmpty());
  EXPECT_TRUE(has_errors(plan_of("cuda: host, archs: [75]", facts).findings));
}

TEST(Plan, BlamesCMakeForASuffixOrWorksAroundIt) {
  EXPECT_THAT(only_finding(plan_of("cuda: '12.3', archs: [89-real, 90a-real]", facts_with_cmake("3.24.1"))),
              HasSubstr("CMake 3.24.1 rejects 90a-real"));
  const std::string keys = "cuda: '13.0', archs: [80, 120f-real]";
  for (const char* version : {"3.25.1", "3.31.7", "4.0.1"}) {
    const Strings argv = plan_of(keys, facts_with_cmake(version)).configure.value().argv;
    EXPECT_THAT(argv, Contains("-DCMAKE_CUDA_ARCHITECTURES=80"));
    EXPECT_THAT(argv,
                Contains("-DCMAKE_CUDA_FLAGS=-compress-mode=size -gencode=arch=compute_120f,code=sm_120f"));
  }
  for (const char* version : {"3.31.8", "4.0.2"}) {
    EXPECT_THAT(plan_of(keys, facts_with_cmake(version)).configure.value().argv,
                Contains("-DCMAKE_CUDA_ARCHITECTURES=80;120f-real"));
  }
}

TEST(Plan, CompressesByToolkitVersionAndDriverFloor) {
  const auto mode = [](const std::string& keys) {
    return plan_of("archs: [80], " + keys).pins.compress_mode.value_or("unset");
  };
  EXPECT_EQ(mode("cuda: '12.6'"), "unset");
  EXPECT_EQ(mode("cuda: '12.8'"), "size");
  EXPECT_EQ(mode("cuda: '12.8', min-driver: 550"), "size");
  EXPECT_EQ(mode("cuda: '12.8', min-driver: 535"), "unset");
  EXPECT_EQ(mode("cuda: '12.8', min-driver: 535, compress-mode: speed"), "speed");
  EXPECT_EQ(mode("cuda: '13.0', compress-mode: default"), "unset");
  EXPECT_THAT(reason_for(plan_of("archs: [80], cuda: '12.6'"), "compression"), HasSubstr("12.8"));
  EXPECT_THAT(reason_for(plan_of("archs: [80], cuda: '12.9', min-driver: 535"), "compression"),
              HasSubstr("550"));
  EXPECT_THAT(only_finding(plan_of("archs: [70], cuda: '12.8', min-driver: 535, compress-mode: size")),
              HasSubstr("needs driver 550"));
}

TEST(Plan, KeepsTheUsersFlagsFromEverySource) {
  plan::Facts facts = facts_with_cmake("3.25.1");
  facts.environment["CUDAFLAGS"] = "-DA";
  facts.preset["CMAKE_CUDA_FLAGS"] = "-DC";
  EXPECT_THAT(
      plan_of("cuda: '13.0', archs: [80], cmake: {CMAKE_CUDA_FLAGS: -DB}, cuda-flags: ['-DD=a b']", facts)
          .configure.value()
          .argv,
      Contains("-DCMAKE_CUDA_FLAGS=-DA -DB -DC '-DD=a b' -compress-mode=size"));
  EXPECT_THAT(plan_of("cuda: '13.0', archs: [80], cuda-flags: [-compress-mode=speed]").cuda_flags,
              ElementsAre("-compress-mode=speed"));
}

TEST(Plan, GivesACommandTheListInEverySpelling) {
  const plan::Plan plan =
      plan_of("cuda: '13.0', archs: [80-real, 90], command: [make, 'PREFIX=${CUSHIP_STAGE}', $OTHER]");
  EXPECT_EQ(plan.env.at("CUDAARCHS"), "80-real;90");
  EXPECT_EQ(plan.env.at("TORCH_CUDA_ARCH_LIST"), "8.0;9.0+PTX");
  EXPECT_THAT(plan.env.at("NVCC_GENCODE"), HasSubstr("-gencode=arch=compute_90,code=compute_90"));
  EXPECT_EQ(plan.env.at("NVCC_APPEND_FLAGS"), "-compress-mode=size");
  const plan::Step step = plan::with_jobs(plan.compile.at(0), plan.parallelism.jobs);
  EXPECT_EQ(step.env.at("CUSHIP_JOBS"), "4");
  EXPECT_FALSE(step.env.contains("MAKEFLAGS"));
  EXPECT_THAT(plan.compile.at(0).argv,
              ElementsAre("make", "PREFIX=" + to_text(plan.workspace.stage()), "$OTHER"));
}

TEST(Plan, AnEntryOfEnvAddsToItsOwnVariableOrStandsAlone) {
  const std::string keys =
      "cuda: '13.0', archs: [80], env: {A: 'a:${A}', B: '${B};b', C: '-c ${C} -d', D: '${A}/${E}', "
      "CUDAFLAGS: '-DX ${CUDAFLAGS}'}";
  plan::Facts facts = facts_with_cmake("3.25.1");
  facts.environment = {{"B", ""}};
  const plan::Plan alone = plan_of(keys, facts);
  EXPECT_THAT(alone.env,
              testing::IsSupersetOf(Environment{{"A", "a"}, {"B", "b"}, {"C", "-c -d"}, {"D", "a/${E}"}}));
  EXPECT_THAT(alone.cuda_flags, AllOf(Contains("-DX"), Not(Contains(HasSubstr("$")))));
  facts.environment = {{"A", "1"}, {"B", "2"}, {"C", "3"}};
  EXPECT_THAT(
      plan_of(keys, facts).env,
      testing::IsSupersetOf(Environment{{"A", "a:1"}, {"B", "2;b"}, {"C", "-c 3 -d"}, {"D", "a:1/${E}"}}));
}

TEST(Plan, ACompanionArchiveIsASecondArtifact) {
  const plan::Plan plan =
      plan_of("cuda: '13.0', archs: [80], bundle-runtime: companion, formats: [zip, tar], smoke: app");
  ASSERT_EQ(plan.artifacts.size(), 2);
  const plan::Artifact& archive = plan.artifacts[0];
  const plan::Artifact& runtime = plan.artifacts[1];
  EXPECT_THAT(archive.files, ElementsAre("dist/p--v.zip", "dist/p--v.tar"));
  EXPECT_EQ(archive.install.size(), 1);
  EXPECT_EQ(archive.hooks.size(), 1);
  EXPECT_FALSE(archive.bundles_for);
  EXPECT_THAT(runtime.files, ElementsAre("dist/p--v-runtime.zip", "dist/p--v-runtime.tar"));
  EXPECT_EQ(runtime.bundles_for, archive.stage);
}

TEST(Sizing, JobsTimesThreadsFitCoresAndMemory) {
  const std::string seven = "cuda: '13.0', archs: [75, 80, 86, 89, 90, 100, 120]";
  EXPECT_EQ(plan_of(seven).parallelism.jobs, 4);
  EXPECT_EQ(plan_of(seven + ", memory-per-compile: 12GB").parallelism.jobs, 1);
  EXPECT_EQ(plan_of(seven + ", memory-per-compile: 64GB").parallelism.jobs, 1);
  const auto at_once = [&](const std::string& keys) {
    return plan_of(seven + keys).parallelism.compiles_at_once();
  };
  EXPECT_EQ(at_once(", nvcc-threads: 8, memory-per-compile: 3GiB"), 4);
  EXPECT_EQ(at_once(", nvcc-threads: 8, jobs: 2, memory-per-compile: 3GiB"), 4);
  EXPECT_EQ(at_once(", cuda-flags: [--threads, '3']"), 4);
  EXPECT_EQ(at_once(", nvcc-threads: 4, memory-per-compile: 7GB"), 2);
}

TEST(Sizing, UsesWhatTheLastBuildMeasured) {
  plan::Facts facts = facts_with_cmake("3.25.1");
  facts.measured.compiles = {{"a.o", {1, 8'000'000'000}}, {"b.o", {1, 100'000'000}}};
  EXPECT_EQ(plan_of("", facts).parallelism.jobs, 4);  // One hungry file does not hold back the rest.
  facts.measured.compiles["c.o"] = {1, 8'000'000'000};
  EXPECT_EQ(plan_of("", facts).parallelism.jobs, 1);
}

TEST(Sizing, TheCacheFollowsFootprintAndDisk) {
  constexpr std::uint64_t gb = 1'000'000'000;
  EXPECT_GE(plan::size_cache({100 * gb, 0}).bytes, 2 * gb);
  EXPECT_EQ(plan::size_cache({100 * gb, 3 * gb}).bytes, 9 * gb);
  EXPECT_EQ(plan::size_cache({1 * gb, 0}).bytes, gb / 2);
  EXPECT_GT(plan::size_cache({0, 0}).bytes, 0);
}

}  // namespace cuship::test
