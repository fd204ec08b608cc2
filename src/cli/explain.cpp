// The explanations are the rows of docs/rules.md, which is built into the program.

#include <fmt/format.h>

#include "base/embedded.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"

namespace cuship::embedded {
std::vector<EmbeddedFile> rules_page();
}

namespace cuship::cli {
namespace {

struct RuleText {
  std::string name;
  std::string section;
  std::string severities;
  bool is_acceptable = false;
  std::string meaning;
  std::string fix;
  Strings pages;  ///< Those of the manual that its row, or else its section, links to.
};

/// Replaces each [text](page) by its text, and adds the page to `pages`.
std::string without_links(std::string text, Strings& pages) {
  for (auto middle = text.find("]("); middle != std::string::npos; middle = text.find("](")) {
    const auto end = text.find(')', middle);
    pages.push_back("docs/" + text.substr(middle + 2, end - middle - 2));
    text.erase(middle, end + 1 - middle);
    text.erase(text.rfind(text[middle - 1] == '`' ? "[`" : "[", middle - 1), 1);
  }
  return text;
}

std::vector<RuleText> rule_texts() {
  std::vector<RuleText> rules;
  RuleText section;
  for (const std::string& line : split(embedded::rules_page().at(0).text, "\n")) {
    if (line.starts_with("## ")) section = {.section = line.substr(3)};
    if (!line.starts_with('|')) without_links(line, section.pages);
    if (!line.starts_with("| `")) continue;
    Strings cells = split_exactly(replace_all(line, "\\|", "\n"), '|');
    for (std::string& cell : cells) cell = replace_all(std::string(trim(cell)), "\n", "|");
    RuleText& rule = rules.emplace_back(
        RuleText{replace_all(cells.at(1), "`", ""), section.section, cells.at(2), cells.at(3) == "yes"});
    rule.meaning = without_links(cells.at(4), rule.pages);
    rule.fix = without_links(cells.at(5), rule.pages);
    if (rule.pages.empty()) rule.pages = section.pages;
  }
  return rules;
}

/// `words` as an indented paragraph, with a full stop.
std::string paragraph(const Strings& words) {
  constexpr std::size_t width = 78;
  Strings lines = {" "};
  for (const std::string& word : words) {
    if (lines.back().size() + word.size() >= width) lines.emplace_back(" ");
    lines.back() += " " + word;
  }
  return join(lines, "\n") + ".\n";
}

std::string explanation(const RuleText& rule) {
  std::string text = fmt::format("{} ({})\n{}\nWhat to do\n{}", rule.name, rule.severities,
                                 paragraph(split(rule.meaning, " ")), paragraph(split(rule.fix, " ")));
  if (rule.is_acceptable) {
    text += fmt::format(
        "\nTo live with it, give the variant\n  accept:\n    - {{rule: {}, reason: why it is fine here}}\n",
        rule.name);
  } else {
    text += "\nIt cannot be accepted.\n";
  }
  return text + "\nThe manual has more in " + (rule.pages.empty() ? "docs/rules.md" : rule.pages.front()) +
         "\n";
}

int run_explain(const Arguments& arguments) {
  const std::vector<RuleText> rules = rule_texts();
  const auto given = arguments.value("RULE");
  if (!given) {
    std::map<std::string, Strings> sections;
    for (const RuleText& rule : rules) sections[rule.section].push_back(rule.name);
    for (const auto& [section, names] : sections)
      print(section + "\n" + paragraph(split(join(names, ", "), " ")));
    return 0;
  }
  // A rule is often pasted with its brackets.
  const std::string name = join(split(lower(*given), "[]-_ "), "-");
  const auto rule = std::ranges::find(rules, name, &RuleText::name);
  if (rule == rules.end()) {
    Strings names;
    std::ranges::transform(rules, std::back_inserter(names), &RuleText::name);
    const std::optional<std::string> guess = closest(name, names);
    throw Error(Failure::input, "'" + *given + "' is not a rule",
                guess ? "did you mean '" + *guess + "'?" : "`cuship explain` lists them");
  }
  print(explanation(*rule));
  return 0;
}

}  // namespace

Subcommand explain_command() {
  return {"explain",
          "Say what a finding means, and how to mend or accept it",
          {{"RULE", "NAME", "The name in brackets at the end of the finding (default: list them all)"}},
          {"cuship explain gate-crossed"},
          run_explain};
}

}  // namespace cuship::cli
