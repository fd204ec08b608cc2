#include "config/sample.hpp"

namespace cuship::test {
namespace {

using ::testing::Pair;
using ::testing::StartsWith;

TEST(Matrix, ReadsProjectDefaultsAndVariants) {
  const Scratch scratch;
  const auto matrix = config::load_matrix(scratch.write("configs/matrix.yaml", R"(schema: 1
project:
  name: demo
  source: ../examples/demo
  version: 1.10
defaults:
  formats: [tar.zst, zip]
  cmake: {DEMO_TOOLS: ON}
variants:
  - name: old
    cuda: "12.4"
    profile: broad
  - name: new
    cuda: 13.0
    archs: [75-virtual, 80-virtual, 86-real]
    gpus: [T4, A100, "8.6"]
    min-driver: 580
  - name: cpu
)"));
  EXPECT_EQ(matrix.project.source, scratch / "examples/demo");
  EXPECT_EQ(matrix.project.version, "1.10");
  ASSERT_EQ(matrix.variants.size(), 3U);
  EXPECT_EQ(matrix.variants[0].profile->name, "broad");
  const config::Variant& listed = matrix.variants[1];
  EXPECT_THAT(cuda::to_strings(listed.archs), ElementsAre("75-virtual", "80-virtual", "86-real"));
  EXPECT_THAT(listed.gpus, ElementsAre("7.5", "8.0", "8.6"));
  EXPECT_EQ(listed.min_driver, 580);
  EXPECT_EQ(listed.place("archs/86-real"), (Location{to_text(matrix.file), 15, 37}));
  EXPECT_EQ(listed.place("jobs").line, 13);
  EXPECT_FALSE(matrix.variants[2].uses_cuda);
  EXPECT_THAT(matrix.variants[2].formats, ElementsAre("tar.zst", "zip"));
  EXPECT_THAT(matrix.variants[2].cmake, ElementsAre(Pair("DEMO_TOOLS", "ON")));
}

TEST(Matrix, ReportsEveryMistakeOnceWithItsPlace) {
  const Error error = error_from([] {
    matrix_of(R"(defaults: {formats: [tar.zts], jobs: 2}
variants:
  - name: a
    cuda: "13.0"
    profil: broad
    jobs: 1
    jobs: 3
  - {name: A, cuda: "13.0", archs: [80, native], gpus: [A1000000]}
)");
  });
  EXPECT_EQ(error.failure(), Failure::input);
  Strings lines;
  for (const Finding& finding : error.findings()) {
    lines.push_back(to_string(finding));
    EXPECT_THAT(finding.fix, Not(IsEmpty()));
  }
  EXPECT_THAT(lines, ElementsAre(AllOf(StartsWith("m.yaml:2:22:"), HasSubstr("did you mean 'tar.zst'?")),
                                 AllOf(StartsWith("m.yaml:4:11:"), HasSubstr("no architectures")),
                                 AllOf(StartsWith("m.yaml:6:5:"), HasSubstr("did you mean 'profile'?")),
                                 AllOf(StartsWith("m.yaml:8:5:"), HasSubstr("also on line 7")),
                                 AllOf(StartsWith("m.yaml:9:12:"), HasSubstr("also used on line 4")),
                                 AllOf(StartsWith("m.yaml:9:41:"), HasSubstr("'native'")),
                                 StartsWith("m.yaml:9:57:")));
}

TEST(Matrix, MapsMergeAndListsReplace) {
  const auto variant = matrix_of(R"(
defaults: {cmake: {A: 1, B: 2}, env: {X: x}, targets: [one], accept: [{rule: r1, reason: why}]}
variants: [{name: v, cmake: {B: OFF, C: [a, b]}, targets: two, accept: {rule: r2, reason: so}}])")
                           .variants[0];
  EXPECT_THAT(variant.cmake, ElementsAre(Pair("A", "1"), Pair("B", "OFF"), Pair("C", "a;b")));
  EXPECT_THAT(variant.env, ElementsAre(Pair("X", "x")));
  EXPECT_THAT(variant.targets, ElementsAre("two"));
  EXPECT_EQ(variant.accept.size(), 2U);
}

TEST(Matrix, AListAndAProfileDisplaceEachOther) {
  const auto listed = matrix_of("defaults: {profile: broad}\nvariants: [{name: v, cuda: host, archs: 80}]");
  EXPECT_FALSE(listed.variants[0].profile);
  const auto named = matrix_of("defaults: {archs: 80}\nvariants: [{name: v, cuda: host, profile: jetson}]");
  EXPECT_THAT(named.variants[0].archs, IsEmpty());
  EXPECT_THAT(refusal_of("cuda: host, archs: 80, profile: broad"), HasSubstr("keep one"));
}

TEST(Matrix, CudaDefaultsPassOverACpuVariant) {
  const auto variant = matrix_of(R"(
defaults: {cuda: "13.0", profile: broad, gpus: T4, bundle-runtime: true, min-driver: 580}
variants: [{name: cpu, cuda: none}])")
                           .variants[0];
  EXPECT_FALSE(variant.uses_cuda || variant.profile || variant.min_driver);
  EXPECT_EQ(variant.bundle_runtime, config::Bundling::none);
  EXPECT_THAT(refusal_of("archs: 80"), HasSubstr("needs a toolkit"));
}

TEST(Matrix, ChecksADefaultThatNoVariantTakes) {
  EXPECT_THAT(error_from([] { matrix_of("defaults: {jobs: many}\nvariants: [{name: v, jobs: 1}]"); }).what(),
              HasSubstr("m.yaml:2:18"));
}

TEST(Matrix, NamesMustFitInFileNames) {
  for (const std::string& name :
       Strings{"../up", "a b", "-x", "a/b", "$(id)", "dot.", std::string(81, 'n')}) {
    EXPECT_THAT(error_from([&] { matrix_of("variants: [{name: '" + name + "'}]"); }).what(),
                HasSubstr("cannot be part of a file name"));
  }
  EXPECT_THAT(error_from([] {
                config::parse_matrix("m", "project: {name: p, version: 1/2}\nvariants: {name: v}");
              }).what(),
              HasSubstr("as in '1-2'"));
}

TEST(Matrix, RefusesALaterSchemaAlone) {
  const Error error = error_from([] { matrix_of("schema: 2\nnovelty: 1"); });
  ASSERT_EQ(error.findings().size(), 1U);
  EXPECT_THAT(error.what(), HasSubstr("reads schema 1"));
}

TEST(Matrix, SelectsVariantsInMatrixOrder) {
  const auto matrix = matrix_of("variants: [{name: first}, {name: second}, {name: third}]");
  const auto selected = config::select_variants(matrix, {"third,FIRST"});
  ASSERT_EQ(selected.size(), 2U);
  EXPECT_EQ(selected[0].name, "first");
  EXPECT_EQ(config::select_variants(matrix, {}).size(), 3U);
  EXPECT_THAT(error_from([&] { config::select_variants(matrix, {"secnd"}); }).what(), HasSubstr("'second'?"));
  EXPECT_THAT(error_from([&] { config::select_variants(matrix, {""}); }).what(), HasSubstr("empty"));
}

TEST(VariantKeys, CommandsAreArgumentLists) {
  using Commands = std::vector<Strings>;
  EXPECT_EQ(variant_of("command: [make, 'A=b c']").commands, (Commands{{"make", "A=b c"}}));
  EXPECT_EQ(variant_of("command: \"make 'A=b c' $HOME\"").commands, (Commands{{"make", "A=b c", "$HOME"}}));
  EXPECT_EQ(variant_of("command: [[make], make install]").commands,
            (Commands{{"make"}, {"make", "install"}}));
  EXPECT_EQ(variant_of(R"(command: "make \\\n all\nls")").commands, (Commands{{"make", "all"}, {"ls"}}));
  EXPECT_THAT(refusal_of("command: 'make && make install'"), HasSubstr("needs a shell"));
  EXPECT_THAT(refusal_of("command: [make all, make install]"), HasSubstr("a program or a whole command"));
  EXPECT_THAT(refusal_of("command: \"make 'all\""), HasSubstr("not closed"));
  EXPECT_THAT(refusal_of("command: make, preset: release"), HasSubstr("is for CMake"));
}

TEST(VariantKeys, StageTakesPatternsAndInstall) {
  EXPECT_TRUE(variant_of("jobs: 1").install);
  EXPECT_FALSE(variant_of("stage: [bin/*]").install);
  const auto variant = variant_of("stage: [install, {from: 'lib/*.so', to: ./lib/}, {source: LICENSE}]");
  EXPECT_TRUE(variant.install);
  ASSERT_EQ(variant.stage.size(), 2U);
  EXPECT_EQ(variant.stage[0].to, "lib");
  EXPECT_EQ(variant.stage[1].origin, config::StagePattern::Origin::source);
  EXPECT_THAT(refusal_of("stage: [{from: a, to: ../b}]"), HasSubstr("leads outside"));
  EXPECT_THAT(refusal_of("stage: [../x]"), HasSubstr("leads outside"));
  EXPECT_EQ(variant_of("stage: [/etc/x]").stage.at(0).pattern, "/etc/x");
  EXPECT_THAT(refusal_of("stage: [{to: b}]"), HasSubstr("one of 'from', 'source' and 'built'"));
  EXPECT_THAT(refusal_of("stage: [{from: a, built: b}]"), HasSubstr("one of 'from', 'source' and 'built'"));
}

TEST(VariantKeys, ReadsTypedValues) {
  const auto variant = variant_of(
      "os: Windows, cpu: aarch64, cuda: host, archs: 80, gates: [800, 8.9, 90, 120], min-driver: 550.54.14, "
      "memory-per-compile: 2GiB, cache: no, bundle-runtime: companion, links: flatten, cmake: -DA=1 -DB=x, "
      "accept: [{rule: r, gpus: H100, reason: fine}], build-type: release, runner: [self-hosted, big box]");
  EXPECT_EQ(variant.cpu, Cpu::arm64);
  EXPECT_THAT(variant.formats, ElementsAre("zip"));
  EXPECT_THAT(variant.gates, ElementsAre(800, 890, 900, 1200));
  EXPECT_EQ(variant.min_driver, 550);
  EXPECT_EQ(variant.memory_per_compile, 2ULL << 30);
  EXPECT_FALSE(variant.cache);
  EXPECT_EQ(variant.bundle_runtime, config::Bundling::companion);
  EXPECT_TRUE(variant.flatten_links);
  EXPECT_THAT(variant.cmake, ElementsAre(Pair("A", "1"), Pair("B", "x")));
  EXPECT_THAT(variant.accept.at(0).gpus, ElementsAre("9.0"));
  EXPECT_EQ(variant.build_type, "Release");
  EXPECT_THAT(variant.runner, ElementsAre("self-hosted", "big box"));
}

TEST(VariantKeys, RefusesWhatWouldBeGuessed) {
  EXPECT_THAT(refusal_of("accept: [{rule: r}]"), HasSubstr("gives no reason"));
  EXPECT_THAT(refusal_of("memory-per-compile: 4"), HasSubstr("has no unit"));
  EXPECT_THAT(refusal_of("cuda: 13, archs: 80"), HasSubstr("major and minor"));
  EXPECT_THAT(refusal_of("cuda: host, archs: 80, gpus: []"), HasSubstr("names no GPU"));
  EXPECT_THAT(refusal_of("cmake: {CMAKE_CUDA_ARCHITECTURES: 80}"), HasSubstr("pinned list"));
  EXPECT_THAT(refusal_of("cmake: {A: }"), HasSubstr("has no value"));
  EXPECT_THAT(refusal_of("packages: [--force]"), HasSubstr("not a package's name"));
  EXPECT_THAT(refusal_of("check-name: " + std::string(103, 'x')), HasSubstr("100 characters"));
}

}  // namespace
}  // namespace cuship::test
