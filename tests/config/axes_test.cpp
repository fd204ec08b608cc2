#include "config/sample.hpp"

namespace cuship::test {
namespace {

Strings variant_names(const std::string& rest) {
  Strings names;
  for (const config::Variant& variant : matrix_of(rest).variants) names.push_back(variant.name);
  return names;
}

Strings builds_of(const config::Variant& variant) {
  Strings builds;
  for (const config::WheelBuild& build : variant.wheel_builds())
    builds.push_back(build.python + "/" + build.torch);
  return builds;
}

TEST(Axes, SetTheirKeysAndFillInTheVariantAndTheDefaults) {
  const config::Matrix matrix =
      matrix_of(R"(defaults: {env: {FLAVOUR: "${flavour} ${HOME}"}, runner: "big-${cpu}"}
variants:
  - name: w-${cpu}-cu${cuda}-${flavour}
    axes: {cuda: [12.8, "13.0"], cpu: [x64, arm64], flavour: "a,b"}
    exclude: [{cuda: "12.8", cpu: arm64}, {flavour: b, cuda: [12.8, 13.0], cpu: x64}]
    profile: broad
)");
  ASSERT_EQ(matrix.variants.size(), 4);
  const config::Variant& last = matrix.variants.back();
  EXPECT_EQ(matrix.variants[0].name, "w-x64-cu12.8-a");
  EXPECT_EQ(last.name, "w-arm64-cu13.0-b");
  EXPECT_EQ(last.cpu, Cpu::arm64);
  EXPECT_EQ(last.cuda, Version::parse("13.0"));
  EXPECT_EQ(last.env.at("FLAVOUR"), "b ${HOME}");
  EXPECT_THAT(last.runner, ElementsAre("big-arm64"));
  EXPECT_EQ(config::select_variants(matrix, {"W-ARM64-*"}).size(), 2);
}

TEST(Axes, ANameStaysAsAnAxisGrows) {
  EXPECT_THAT(variant_names("variants: [{name: w, axes: {cpu: x64, build-type: Debug}}]"),
              ElementsAre("w-x64-Debug"));
  EXPECT_THAT(variant_names("variants: [{name: w, axes: {cpu: [arm64, x64], build-type: Debug}}]"),
              ElementsAre("w-arm64-Debug", "w-x64-Debug"));
  EXPECT_THAT(variant_names("variants: [{name: 'in-${container}', axes: {container: ['a/b:1']}}]"),
              ElementsAre("in-a-b-1"));
}

TEST(Axes, AnExclusionCanNameThePythonsAndTorchesWithinAJob) {
  const config::Matrix matrix = matrix_of(R"(variants:
  - name: w
    axes: {cuda: ["11.8", "12.9", "13.0"]}
    profile: broad
    python: [3.12, 3.14t]
    torch: [2.10.0, 2.8]
    formats: [whl, sdist]
    exclude: [{cuda: 11.8, torch: [2.8, 2.10]}, {cuda: 13.0, torch: 2.8}, {python: cp314t, torch: 2.8}]
)");
  ASSERT_EQ(matrix.variants.size(), 2);
  EXPECT_THAT(builds_of(matrix.variants[0]), ElementsAre("3.12/2.8", "3.12/2.10.0", "3.14t/2.10.0"));
  EXPECT_THAT(builds_of(matrix.variants[1]), ElementsAre("3.12/2.10.0", "3.14t/2.10.0"));
  EXPECT_THAT(matrix.variants[0].formats, ElementsAre("whl", "sdist"));
  EXPECT_THAT(matrix.variants[1].formats, ElementsAre("whl"));
}

TEST(Axes, AnExcludedCombinationNeedNotBeValid) {
  EXPECT_THAT(
      variant_names(
          "variants: [{name: w, axes: {cuda: [none, '13.0']}, profile: broad, exclude: {cuda: none}}]"),
      ElementsAre("w-13.0"));
}

TEST(Axes, AMistakeHasItsPlaceAndAFix) {
  for (const auto& [keys, words] : std::vector<std::pair<std::string, std::string>>{
           {"axes: {cpu: [x64, arn64]}",
            "2:40: error: 'cpu' cannot be 'arn64'\n  fix: did you mean 'arm64'?"},
           {"axes: {cdua: [1]}",
            "2:29: error: the axis 'cdua' is no key, and no value uses it\n  fix: did you mean 'cuda'?"},
           {"axes: {cpu: [x64, X64]}", "2:40: error: the axis 'cpu' has 'X64' twice"},
           {"axes: {cpu: []}", "has no values"},
           {"axes: [cpu]", "must be a map"},
           {"axes: {cpu: [{a: b}]}", "must be a single value"},
           {"axes: {PATH: [a]}", "cannot be a variable"},
           {"axes: {cpu: x64}, cpu: x64", "2:40: error: 'cpu' is given here and as an axis"},
           {"axes: {cpu: [x64, arm64]}, exclude: {cpu: arm}",
            "2:64: error: the axis 'cpu' has no value 'arm'"},
           {"axes: {cpu: [x64, arm64]}, exclude: {cuda: 13.0}",
            "2:59: error: the variant has no axis 'cuda'"},
           {"torch: [2.9, 2.10], exclude: {torch: 2.1}", "has no value '2.1'"},
           {"axes: {cpu: x64}, exclude: {cpu: x64}", "leaves nothing"},
           {"axes: {cpu: x64}, exclude: [{}]", "names no axis"},
           {"when: pushs", "did you mean 'push'?"}}) {
    EXPECT_THAT(refusal_of(keys), HasSubstr(words)) << keys;
  }
  EXPECT_THAT(error_from([] { matrix_of("variants: [{name: 'w-${cup}', axes: {cpu: x64}}]"); }).what(),
              HasSubstr("no axis 'cup'"));
}

TEST(Axes, AProductPastTheLimitIsRefused) {
  std::string axes;
  for (const char name : std::string("abcdefghijklmnop"))
    axes += name + std::string(": [0,1,2,3,4,5,6,7,8,9], ");
  EXPECT_THAT(refusal_of("axes: {" + axes + "}"),
              HasSubstr("the axis 'd' takes the matrix past the limit of 1000"));
  const std::string item = "{name: 'v${a}${b}', axes: {a: 0 1 2 3 4 5 6 7 8 9, b: 0 1 2 3 4 5 6 7 8 9}}";
  EXPECT_THAT(error_from([&] { matrix_of("variants: [" + join(Strings(11, item), ", ") + "]"); }).what(),
              HasSubstr("past the limit of 1000"));
}

TEST(TorchKeys, TheLabelFollowsTheToolkitAndTheTorchUnlessTheMatrixSaysOtherwise) {
  const std::string keys = "cuda: '13.0', archs: 80, torch: [2.10, 2.9.1+CU128]";
  EXPECT_THAT(variant_of(keys).torches, ElementsAre("2.9.1+cu128", "2.10"));
  EXPECT_THAT(variant_of(keys).pythons, ElementsAre("host"));
  EXPECT_EQ(variant_of(keys).local_version,
            "cu${CUSHIP_CUDA_MAJOR}${CUSHIP_CUDA_MINOR}torch${CUSHIP_TORCH_VERSION}");
  EXPECT_EQ(variant_of(keys + ", local-version: false").local_version, "");
  for (const auto& [more, words] : std::vector<std::pair<std::string, std::string>>{
           {"torch: 2", "not a version of torch"},
           {"torch: [2.9.0, 2.9.1]", "would give wheels of one name"},
           {"torch: 2.9, torch-from: pypi", "torch cannot come from"},
           {"torch: [2.9, 2.10], local-version: cu130", "put ${CUSHIP_TORCH_VERSION} in it"},
           {"torch: 2.9, local-version: '${CUSHIP_CUDA_MAJOR}'", "a variable that this variant lacks"},
           {"torch: 2.9, wheel-name: ../a-1-py3-none-any", "pip would take no wheel of this name"},
           {"formats: [whl, sdist, tar.gz]", "could not be told apart"},
           {"formats: sdist, cuda: host, archs: 80", "an sdist holds no built code"}}) {
    EXPECT_THAT(refusal_of(more), HasSubstr(words)) << more;
  }
}

}  // namespace
}  // namespace cuship::test
