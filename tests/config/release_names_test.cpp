#include "config/release_names.hpp"

#include "config/sample.hpp"
#include "config/variables.hpp"
#include "config/version_file.hpp"

namespace cuship::test {
namespace {

TEST(Variables, OnlyWholeNamesAreFilledIn) {
  const Environment variables = {{"CUSHIP_VERSION", "1.2"}, {"HOME", "${CUSHIP_VERSION}"}};
  EXPECT_EQ(config::expand("${CUSHIP_VERSION}+cu130 $CUSHIP_VERSION/x", variables), "1.2+cu130 1.2/x");
  EXPECT_EQ(config::expand("${HOME}", variables), "${CUSHIP_VERSION}");
  for (const char* text : {"$CUSHIP_VERSION_MAJOR", "${CUSHIP_VERSIONS}", "$HOME", "${HOME:-x}", "$$ORIGIN",
                           "${", "$", "${HOME"})
    EXPECT_EQ(config::expand(text, variables), text);
}

TEST(ReleaseNames, AnArchiveNameTakesThreeVariablesAndNoExtension) {
  const config::Variant variant = variant_of(
      "archive-name: 'engine-${CUSHIP_VARIANT}-$CUSHIP_VERSION', archives: {name: dev, files: include}");
  const Environment names = config::name_variables("demo", "1.2", "v");
  EXPECT_EQ(config::stem_of(variant, names), "engine-v-1.2");
  EXPECT_EQ(config::stem_of(variant.archives.at(0), variant, names), "engine-v-1.2-dev");
  EXPECT_THAT(refusal_of("archive-name: 'a-${CUSHIP_OS}'"), HasSubstr("use ${CUSHIP_PROJECT}"));
  EXPECT_THAT(refusal_of("archive-name: a.tar.gz"), HasSubstr("has an extension"));
  EXPECT_THAT(refusal_of("archive-name: ../a"), HasSubstr("cannot be part of a file name"));
}

TEST(ReleaseNames, NoFileIsWrittenTwice) {
  const auto refusal = [](const std::string& text) {
    return std::string(error_from([&] { matrix_of(text); }).what());
  };
  EXPECT_THAT(refusal("defaults: {archive-name: 'e-${CUSHIP_VERSION}'}\nvariants: [{name: a}, {name: b}]"),
              HasSubstr("the variants 'a' and 'b' would both write e-VERSION.tar.zst"));
  EXPECT_THAT(refusal("variants: [{name: a, archive-name: e}, {name: b, archive-name: E, formats: zip}]"),
              HasSubstr("would both write E.manifest.json"));
  EXPECT_THAT(refusal("variants: [{name: a, archives: {name: dev, files: x}}, {name: a-dev}]"),
              HasSubstr("would both write demo-VERSION-a-dev.tar.zst"));
  EXPECT_THAT(refusal_of("archives: [{name: dev, files: x}, {name: dev, files: y}]"), HasSubstr("twice"));
}

TEST(SplitKey, TakesGenerationsOrNamedGroups) {
  const std::string keys = "cuda: '13.0', archs: 80, split: ";
  for (const char* value : {"generations", "[Generations]", "true"})
    EXPECT_TRUE(variant_of(keys + value).splits_by_generation);
  for (const char* value : {"none", "false", "[]"})
    EXPECT_FALSE(variant_of(keys + value).splits_by_generation);
  const config::Variant variant =
      variant_of(keys + "[{name: a, gpus: [RTX 4090, 8.0]}, {name: b, gpus: T4}]");
  EXPECT_THAT(variant.split.at(0).gpus, ElementsAre("8.0", "8.9"));
  EXPECT_THAT(variant.with_split_gpus({"9.0", "8.0"}), ElementsAre("7.5", "8.0", "8.9", "9.0"));
  EXPECT_THAT(refusal_of(keys + "[ada]"), HasSubstr("'ada' is not a way to split"));
  EXPECT_THAT(refusal_of(keys + "[{name: a}]"), HasSubstr("needs a name and its GPUs"));
  EXPECT_THAT(refusal_of(keys + "[{name: a+b, gpus: T4}]"), HasSubstr("cannot name a part"));
  EXPECT_THAT(refusal_of(keys + "[{name: a-b, gpus: T4}, {name: A_b, gpus: L4}]"), HasSubstr("two parts"));
  EXPECT_THAT(refusal_of(keys + "generations, archives: {name: ada, files: x}"),
              HasSubstr("v-ada.tar.zst twice"));
  EXPECT_THAT(refusal_of("split: generations"), HasSubstr("needs a toolkit"));
}

TEST(WheelKeys, PythonAndWhlImplyEachOther) {
  EXPECT_THAT(variant_of("python: [3.10, cp311, Python3.12, 3.14t, my env/bin/python]").pythons,
              ElementsAre("3.10", "3.11", "3.12", "3.14t", "my env/bin/python"));
  EXPECT_THAT(variant_of("python: 3.12").formats, ElementsAre("whl"));
  EXPECT_THAT(matrix_of("defaults: {python: 3.12, formats: zip}\nvariants: [{name: a, python: none}]")
                  .variants[0]
                  .formats,
              ElementsAre("zip"));
  EXPECT_THAT(variant_of("formats: .WHL").pythons, ElementsAre("host"));
  EXPECT_THAT(variant_of("formats: whl, command: make").pythons, IsEmpty());
  EXPECT_EQ(variant_of("python: host, local-version: +CU130-torch2.8").local_version, "cu130.torch2.8");
  EXPECT_THAT(refusal_of("python: 312"), HasSubstr("not a version of Python 3"));
  EXPECT_THAT(refusal_of("python: host, targets: a"), HasSubstr("the project's own backend"));
  EXPECT_THAT(refusal_of("python: host, python-packages: ['other::torch']"),
              HasSubstr("not a package of conda-forge"));
  EXPECT_THAT(refusal_of("local-version: cu130"), HasSubstr("is for wheels"));
  EXPECT_THAT(refusal_of("sysroot: true"), HasSubstr("give the version"));
}

TEST(VersionFile, MayBeSavedInAnyWayAndHoldsOnlyAVersion) {
  using namespace std::string_literals;
  const Scratch scratch;
  const config::Project project{.source = scratch.path(), .version_file = "VERSION"};
  EXPECT_THAT(error_from([&] { config::read_version_file(project); }).what(), HasSubstr("does not exist"));
  for (const std::string& text : {"1.10"s, "\xEF\xBB\xBFv1.10\r\n"s, "# Ours\n\n  \"1.10\" \n"s,
                                  "\xFF\xFE"
                                  "1\0.\0"
                                  "1\0"
                                  "0\0\r\0\n\0"s}) {
    scratch.write("VERSION", text);
    EXPECT_EQ(config::read_version_file(project), "1.10");
  }
  for (const char* text : {"", "1.2\n1.3\n", "version = 1.2\n", "version: 1.2\n"}) {
    scratch.write("VERSION", text);
    EXPECT_THAT(error_from([&] { config::read_version_file(project); }).what(),
                HasSubstr("a version and nothing else"));
  }
}

}  // namespace
}  // namespace cuship::test
