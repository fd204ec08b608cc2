#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/error.hpp"
#include "base/version.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"

namespace cuship::cli {
namespace {

std::string key_of(const Option& option) { return split(option.names, ",").back(); }

void declare(CLI::App& parent, const Subcommand& command) {
  CLI::App* app = parent.add_subcommand(command.name, command.summary);
  app->footer(command.examples.empty() ? "" : "Examples:\n  " + join(command.examples, "\n  "));
  for (const Option& option : command.options) {
    if (option.value.empty() && option.names.starts_with('-')) {
      app->add_flag(option.names, option.help)->disable_flag_override();
      continue;
    }
    CLI::Option* declared = app->add_option(option.names, option.help)->type_name(option.value);
    declared->required(option.required);
    if (!option.repeats) continue;
    declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (!option.names.starts_with('-')) declared->expected(1, -1)->allow_extra_args();
  }
  for (const Subcommand& child : command.children) declare(*app, child);
}

/// Runs the innermost command that was named.
int dispatch(const CLI::App& parent, const std::vector<Subcommand>& commands, const std::string& path) {
  Strings names;
  for (const Subcommand& command : commands) {
    names.push_back(command.name);
    const CLI::App* app = parent.get_subcommand(command.name);
    if (!app->parsed()) continue;
    if (!command.run || !app->get_subcommands().empty())
      return dispatch(*app, command.children, path + " " + command.name);
    Arguments arguments;
    for (const Option& option : command.options) {
      const CLI::Option* parsed = app->get_option(key_of(option));
      if (parsed->count() > 0) arguments.given[key_of(option)] = parsed->results();
    }
    return command.run(arguments);
  }
  throw Error(Failure::input, "'" + path + "' needs a command", "use one of: " + join(names, ", "));
}

/// Names a misspelt command or option. Returns the fix for a usage error.
std::string usage_hint(const std::vector<Subcommand>& commands, const Strings& words) {
  std::string path = "cuship";
  const std::vector<Subcommand>* level = &commands;
  Strings options;
  for (const std::string& word : words) {
    Strings known = options;
    const Subcommand* named = nullptr;
    for (const Subcommand& command : *level) {
      known.push_back(command.name);
      if (command.name == word) named = &command;
    }
    if (named != nullptr) {
      path += " " + word;
      level = &named->children;
      for (const Option& option : named->options) options.push_back(key_of(option));
    } else if (const std::string name = word.substr(0, word.find('='));
               !has(known, name) && (name.starts_with("--") || !level->empty())) {
      if (const auto guess = closest(name, known)) return "did you mean '" + *guess + "'?";
    }
  }
  return "see '" + path + " --help'";
}

}  // namespace

int run_command_line(const std::vector<Subcommand>& commands, const Strings& words) {
  CLI::App app(program_summary, "cuship");
  app.set_version_flag("-V,--version", "cuship " + std::string(program_version()) + " (" +
                                           std::string(program_commit()) + ")");
  app.require_subcommand(0, 1);
  app.allow_windows_style_options(false);
  app.footer(std::string("Exit status: ") + exit_statuses);
  for (const Subcommand& command : commands) declare(app, command);
  try {
    app.parse(Strings(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& problem) {
    throw Error(Failure::input, problem.what(), usage_hint(commands, words));
  }
  if (words.empty()) say(app.help());
  return dispatch(app, commands, "cuship");
}

}  // namespace cuship::cli
