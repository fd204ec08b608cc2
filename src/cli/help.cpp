#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "config/values.hpp"

namespace cuship::cli {
namespace {

/// `text` as one line of roff, in which nothing is a request.
std::string roff_text(const std::string& text) {
  return "\\&" + replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
}

std::string man_section(const Subcommand& command, const std::string& path) {
  std::string usage = path + " " + command.name;
  std::string options;
  for (const Option& option : command.options) {
    const bool is_positional = !option.names.starts_with('-');
    const std::string repeated = option.names + (option.repeats ? "..." : "");
    if (is_positional) usage += option.required ? " " + repeated : " [" + repeated + "]";
    const std::string names =
        is_positional ? option.names : replace_all(option.names, ",", ", ") + " " + option.value;
    options +=
        fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff_text(std::string(trim(names))), roff_text(option.help));
  }
  std::string text =
      fmt::format(".SS \"{}\"\n{}.\n{}", roff_text(usage), roff_text(command.summary), options);
  if (!command.examples.empty()) text += ".PP\n.nf\n";
  for (const std::string& example : command.examples) text += roff_text(example) + "\n";
  if (!command.examples.empty()) text += ".fi\n";
  for (const Subcommand& child : command.children) text += man_section(child, path + " " + command.name);
  return text;
}

std::string man_page() {
  std::string text = fmt::format(
      ".TH CUSHIP 1 \"\" \"cuship {}\"\n.nh\n.ad l\n.SH NAME\ncuship \\- {}\n.SH SYNOPSIS\n"
      "\\fBcuship\\fR \\fICOMMAND\\fR [\\fIOPTION\\fR]...\n.br\n\\fBcuship\\fR \\-h | \\-V\n.SH COMMANDS\n",
      program_version(), program_summary);
  for (const Subcommand& command : all_commands()) text += man_section(command, "cuship");
  return text +
         fmt::format(
             ".SH EXIT STATUS\n{}\n.SH ENVIRONMENT\n"
             ".TP\n.B CUSHIP_CACHE_DIR\nThe folder for the compiler cache, the build folders and installed "
             "toolkits.\n"
             ".TP\n.B CUSHIP_CACHE_SIZE\nThe size of the compiler cache, in place of the one that cuship "
             "works out.\n"
             ".TP\n.B CUSHIP_REMOTE_CACHE\nThe URL of storage that the cache shares with other machines.\n"
             ".SH SEE ALSO\nThe manual starts at share/doc/cuship/README.md, under the prefix that cuship is "
             "installed in.\n",
             exit_statuses);
}

int run_help(const Arguments& arguments) {
  if (arguments.flag("--man")) {
    print_exactly(man_page());
    return 0;
  }
  Strings words = arguments.values("COMMAND");
  Subcommand command{.children = all_commands()};
  for (const std::string& word : words) {
    const auto child = std::ranges::find(command.children, word, &Subcommand::name);
    if (child == command.children.end()) {
      Strings names;
      std::ranges::transform(command.children, std::back_inserter(names), &Subcommand::name);
      throw Error(Failure::input, "'" + word + "' is not a command",
                  rule_table::find(word) != nullptr ? "it is a rule: run `cuship explain " + word + "`"
                  : names.empty()                   ? "leave it out"
                                                    : config::suggestion(word, names));
    }
    command = Subcommand(*child);
  }
  words.emplace_back("--help");
  return run_command_line(all_commands(), words);
}

}  // namespace

Subcommand help_command() {
  return {"help",
          "Show the options and examples of a command",
          {{"COMMAND", "NAME", "The command (default: list them all)", true},
           {"--man", "", "Print the man page, in roff"}},
          {"cuship help build", "cuship help github publish"},
          run_help};
}

}  // namespace cuship::cli
