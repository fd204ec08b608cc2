#include "config/yaml_edit.hpp"

#include <random>

#include "support/support.hpp"

namespace cuship::test {
namespace {

std::optional<std::string> edited_to(const std::string& text, const std::string& wanted,
                                     const Environment& comments = {}) {
  Findings mistakes;
  return config::edited_yaml(text, config::parse_yaml(wanted, "", mistakes), comments);
}

TEST(YamlEdit, AddsToBlocksAndKeepsEveryComment) {
  EXPECT_EQ(edited_to("# top\nv:\n- a: 1 # one\n  m:\n    X: 'it''s'  # x\n\n  # tail\n- a: 2\n",
                      "{v: [{a: 1, m: {X: b, Y: ON}, n: {Z: [p]}}, {a: 2}]}", {{"Y", "why"}}),
            "# top\nv:\n- a: 1 # one\n  m:\n    X: b  # x\n    Y: ON                             # why\n  "
            "n:\n    Z: [p]\n\n"
            "  # tail\n- a: 2\n");
  EXPECT_EQ(edited_to("l:\n- a\nk: 1", "{l: [a, b], k: 1, j: 2}"), "l:\n- a\n- b\nk: 1\nj: 2");
}

TEST(YamlEdit, AddsInsideBracketsThatHoldQuotesAndComments) {
  EXPECT_EQ(edited_to("v: [{a: \"}\", m: {}, # }\n  l: [x, ]}]\n",
                      "{v: [{a: '}', m: {X: 1}, l: [x, y], b: '${C}'}]}"),
            "v: [{a: \"}\", m: {X: 1}, # }\n  l: [x, y ], b: \"${C}\"}]\n");
  EXPECT_EQ(edited_to("c: [make] # mine\n", "{c: [make, GPU=1]}", {{"GPU=1", "why"}}),
            "c: [make, GPU=1] # mine  # GPU=1: why\n");
}

TEST(YamlEdit, NeverChangesAnotherUserOfAnAnchor) {
  const std::string text = "a: &m {X: 1}\nb: *m\nc: {<<: *m}\n";
  EXPECT_EQ(edited_to(text, "{a: {X: 1}, b: {X: 1, Y: 2}, c: {X: 3}}"),
            "a: &m {X: 1}\nb: {X: 1, Y: 2}\nc: {<<: *m, X: 3}\n");
  EXPECT_EQ(edited_to(text, "{a: {X: 1, Y: 2}, b: {X: 1}, c: {X: 1}}"), std::nullopt);
}

TEST(YamlEdit, AnyMixOfLayoutsTakesANewKeyAndLosesNoLine) {
  const Strings entries = {
      "a: é # é", "b: [1,\n  2] # ]", "c:\n- x\n- y: 1",   "d: |\n  # text\n\n  e: 1",      "# comment",
      "",         "f: {g: \"#\"}",    "'h i': \"j\n  k\"", "l:\n  m:\n    n: 1\n  # inner", "o:"};
  std::mt19937 random(7);
  for (int round = 0; round < 200; ++round) {
    Strings chosen = entries;
    std::ranges::shuffle(chosen, random);
    chosen.resize(random() % entries.size());
    const std::string margin(2 + random() % 3, ' ');
    const std::string text = "top:\n" + margin +
                             replace_all("first: 1\n" + join(chosen, "\n"), "\n", "\n" + margin) +
                             "\nlast: 1\n";
    Findings mistakes;
    config::YamlNode wanted = config::parse_yaml(text, "", mistakes);
    wanted.children[0].children.emplace_back(config::yaml_word("yes")).key = "new";
    const std::string result = config::edited_yaml(text, wanted, {}).value_or("");
    ASSERT_EQ(replace_all(result, margin + "new: yes\n", ""), text) << result;
  }
}

}  // namespace
}  // namespace cuship::test
