#include "trial/dry_run.hpp"

#include "build/advice.hpp"
#include "build/printed_paths.hpp"
#include "build/source_copy.hpp"
#include "init/setting.hpp"
#include "monitor/launcher_setup.hpp"
#include "plan/commands.hpp"
#include "trial/command_listing.hpp"

namespace cuship::trial {
namespace {

/// The tool's own errors, or else the end of what it has printed, with the place of the first.
Error tool_error(const plan::Plan& plan, const std::string& tool, const fs::path& start,
                 const std::string& output) {
  MakeFolders folders(start);
  std::optional<fs::path> folder_of_error;
  Strings shown;
  for (const std::string& line : split(output, "\n")) {
    if (folders.follow(line) || contains(line, "full log can be found") ||
        contains(line, "not remade because"))
      continue;
    if (!folder_of_error &&
        (contains(line, "ERROR:") || contains(line, "error:") || contains(line, "*** "))) {
      folder_of_error = folders.current();
      shown.clear();
    }
    shown.push_back(line);
    if (shown.size() > 5) shown.erase(folder_of_error ? shown.end() - 1 : shown.begin());
  }
  compiler::Diagnosis diagnosis;
  for (const std::string& line : shown) diagnosis.read(line);
  Finding finding{"configure-failed",
                  "`" + tool + "` failed:\n  " +
                      replace_all(join(shown, "\n  "), to_text(plan.workspace.build()), to_text(plan.source)),
                  build::advice_on(plan, diagnosis)};
  const Strings place = split(shown.empty() ? "" : shown.front(), ":");
  if (const auto line = place.size() > 2 ? parse_integer(place[1]) : std::nullopt) {
    finding.location = build::PrintedPaths{plan, folder_of_error.value_or(start)}.true_place(
        {place[0], static_cast<int>(*line)});
  }
  return {Failure::system, {finding}};
}

std::vector<config::CacheEntry> options_of(Command setup) {
  const bool is_meson = init::tool_of(setup.argv) == init::meson_setup_tool;
  setup.argv = is_meson ? Strings{setup.argv[0], "introspect", "--buildoptions", "meson.build"}
                        : Strings{setup.argv[0], "--help"};
  setup.separate_errors = true;
  const ProcessResult result = run(setup);
  if (!result.ok()) return {};
  return is_meson ? init::read_meson_options(result.output) : init::read_configure_options(result.output);
}

/// Each line runs as a recipe of the Makefile that has it, so that it gets the variables which that exports.
/// A goal that starts with a dot is never the default one.
void follow_sub_makes(const plan::Plan& plan, const Command& first, CommandListing& listing) {
  constexpr std::size_t most_followed = 200;
  for (std::size_t i = 0; i < std::min(listing.sub_makes.size(), most_followed); ++i) {
    const std::string goal = ".cuship-" + std::to_string(i);
    Command command = first;
    command.folder = listing.sub_makes[i].folder;
    command.argv = {first.argv[0], "-n", "-k", "-w", "--eval=" + goal + ": ; +@" + listing.sub_makes[i].line,
                    goal};
    std::ranges::copy_if(first.argv, std::back_inserter(command.argv),
                         [](const std::string& word) { return has(word, '=') && !word.starts_with('-'); });
    read_listing(plan, run(command).output, command.folder, listing);
  }
  listing.sub_makes.clear();
}

}  // namespace

bool can_dry_run(const std::vector<Strings>& commands) {
  return !has(commands, "", init::tool_of) &&
         (has(commands, init::make_tool, init::tool_of) || has(commands, init::ninja_tool, init::tool_of));
}

std::vector<compiler::CompileCommand> dry_run(const plan::Plan& plan, Log& log, init::Trial& trial) {
  const monitor::Interception interception(plan.workspace);
  monitor::set_up_launcher(plan, &interception);
  build::copy_checkout(
      plan, [&](const fs::path& path) { return probe::is_cache_or_workspace(path, plan.facts.cache_folder); },
      log);
  CommandListing listing;
  for (const plan::Step& step : plan.compile) {
    Command command = plan::command_for(plan, interception.applied_to(plan::with_jobs(step, 1)));
    command.env["LANGUAGE"] = "en";  // make's own lines are read below.
    const std::string tool = init::tool_of(command.argv);
    const bool lists = tool == init::make_tool || tool == init::ninja_tool;
    if (tool == init::meson_install_tool || (has(command.argv, "install") && !listing.compiles.empty()))
      continue;
    if (tool == init::meson_setup_tool || tool == init::configure_tool) trial.options = options_of(command);
    if (tool == init::make_tool) command.argv.insert(command.argv.begin() + 1, {"-n", "-k", "-w"});
    if (tool == init::ninja_tool) {
      command.folder = init::folder_of_tool(command.argv, command.folder);
      command.argv = {"ninja", "-t", "commands"};
    }
    std::string output;
    const int status = log.run(command, [&](std::string_view line) { (output += line) += '\n'; });
    if (lists) read_listing(plan, output, command.folder, listing);
    follow_sub_makes(plan, command, listing);
    // make cannot go through with a dry run in which one folder needs the output of another.
    if (status != 0 && (!lists || contains(output, ".  Stop.") || listing.compiles.empty()))
      throw tool_error(plan, step.argv.at(0), command.folder, output);
  }
  trial.links = listing.links;
  return listing.compiles;
}

}  // namespace cuship::trial
