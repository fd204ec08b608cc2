#include "support/support.hpp"

namespace cuship::test {

TEST(Rules, TheManualHasEachRowOfTheTableAndNoOther) {
  Strings documented;
  for (const std::string& line : split(read_file(source_root() / "docs/rules.md"), "\n")) {
    if (!line.starts_with("| `")) continue;
    const Strings cells = split_exactly(line, '|');
    documented.push_back(join(split(cells.at(1) + cells.at(2) + cells.at(3), " `,"), " "));
  }
  Strings table;
  for (const rule_table::Row& row : rule_table::rows) {
    if (row.name.empty()) continue;
    std::string& text = table.emplace_back(row.name);
    for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
      if (Rule(row, severity).severity() == severity) text += " " + std::string(to_string(severity));
    }
    if ((row.traits & rule_table::acceptable) != 0) text += " yes";
  }
  EXPECT_THAT(documented, ::testing::ElementsAreArray(table));
}

TEST(Rules, EachIsReportedSomewhere) {
  std::string source;
  for (const auto& entry : fs::recursive_directory_iterator(source_root() / "src")) {
    if (entry.is_regular_file() && entry.path().filename() != "rule_table.hpp")
      source += read_file(entry.path());
  }
  for (const rule_table::Row& row : rule_table::rows)
    EXPECT_TRUE(contains(source, '"' + std::string(row.name) + '"')) << row.name;
}

TEST(Rules, AFindingHasOnlyASeverityOfItsRule) {
  EXPECT_EQ(Finding("gate-crossed", "").severity, Severity::error);
  EXPECT_EQ(Finding("arch-extra", "").severity, Severity::warning);
  EXPECT_EQ(Finding(Rule("gate-crossed", Severity::warning), "").severity, Severity::warning);
  Finding unreadable("unreadable", "");
  unreadable.set_severity(Severity::note);
  EXPECT_EQ(unreadable.severity, Severity::error);
}

}  // namespace cuship::test
