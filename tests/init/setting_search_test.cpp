#include "init/setting_search.hpp"

#include "base/line_changes.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

using Result = init::Trial::Result;

init::Setting option_on(const char* name) { return {"cmake", name, "ON"}; }

/// Searches a project whose outcome `ending` gives from the names of its options, with the same remedies
/// always.
init::Attempt search_with(const std::vector<init::Remedy>& remedies,
                          const std::function<std::pair<Result, std::string>(const Strings&)>& ending) {
  const auto try_out = [&](const init::Settings& settings) {
    Strings names;
    for (const init::Setting& setting : settings) names.push_back(setting.name);
    const auto [result, message] = ending(names);
    return init::Trial{result, {"configure-failed", message}};
  };
  return init::find_settings({},
                             {try_out, [&](const init::Settings&, const init::Trial&) { return remedies; }});
}

TEST(SettingSearch, KeepsOnlyTheSettingsThatHelpAndSaysWhatHappensWithout) {
  const init::Attempt best =
      search_with({{{option_on("CUDA")}}, {{option_on("DOCS"), option_on("TESTS")}}}, [](const Strings& on) {
        if (!has(on, "TESTS")) return std::pair(Result::configure_fails, "no GTest");
        return has(on, "CUDA") ? std::pair(Result::settled, "") : std::pair(Result::no_cuda, "none");
      });
  ASSERT_THAT(best.settings, ElementsAre(option_on("TESTS"), option_on("CUDA")));
  EXPECT_EQ(best.settings[0].why, "without this, configuring fails");
  EXPECT_EQ(best.settings[1].why, "without this, nothing is compiled with nvcc");
}

TEST(SettingSearch, KeepsNothingIfNothingChangesTheErrorOrALongShotOnlyAddsOne) {
  EXPECT_THAT(search_with({{{option_on("CUDA")}}},
                          [](const Strings&) { return std::pair(Result::configure_fails, "x"); })
                  .settings,
              IsEmpty());
  const auto breaks = [](const Strings& on) {
    return on.empty() ? std::pair(Result::no_cuda, "none") : std::pair(Result::configure_fails, "x");
  };
  EXPECT_THAT(search_with({{{option_on("OPENCL_GPU")}, true}}, breaks).settings, IsEmpty());
  EXPECT_THAT(search_with({{{option_on("CUDA")}}}, breaks).settings, ElementsAre(option_on("CUDA")));
}

TEST(Draft, GivesAnOptionToTheRightCommandOfOneVariantInAnyForm) {
  init::Draft draft("m.yaml",
                    "project: {name: p}\ndefaults: {command: make all}\nvariants:\n- name: a\n"
                    "- {name: b, command: [[./configure], make]}\n- {name: c, preset: x, CMake: -DA=1}\n");
  for (const config::Variant& variant : draft.matrix().variants)
    draft.add(variant, {init::option_setting(variant.commands, "G", "1")});
  EXPECT_THAT(line_changes("project: {name: p}\nvariants:\n- name: a\n",
                           replace_all(draft.text().value(), "defaults: {command: make all}\n", "")),
              ElementsAre("line 4:", "+   command: [make, all, G=1]",
                          "+ - {name: b, command: [[./configure, G=1], make]}",
                          "+ - {name: c, preset: x, CMake: {A: \"1\", G: 1}}"));
}

TEST(Options, OfConfigureComeFromItsHelp) {
  const auto options = init::read_configure_options(
      "  --prefix=P  place\n  --disable-tests   skip\n  --enable-gpu[=ARG] use CUDA\n  --with-cuda=DIR  "
      "toolkit\n");
  Strings found;
  for (const config::CacheEntry& option : options)
    found.push_back(join({option.name, option.type, option.value}, " "));
  EXPECT_THAT(found, ElementsAre("--enable-tests BOOL yes", "--enable-gpu BOOL no", "--with-cuda PATH no"));
}

}  // namespace
}  // namespace cuship::test
