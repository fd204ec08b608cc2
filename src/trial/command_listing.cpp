#include "trial/command_listing.hpp"

#include "base/quoting.hpp"
#include "build/configure.hpp"
#include "compiler/compile_line.hpp"

namespace cuship::trial {
namespace {

constexpr std::string_view entering = ": Entering directory '";

/// The simple commands of a shell's line, less their redirections.
std::vector<Strings> simple_commands(const std::string& line) {
  std::vector<Strings> commands(1);
  bool is_redirected = false;
  for (std::string word : native_words(line)) {
    const bool ends_here = word.ends_with(';');
    if (ends_here) word.pop_back();
    const bool is_operator = has(Strings{"&&", "||", "|"}, word);
    is_redirected = is_redirected || word.starts_with('>') || word.starts_with("2>");
    if (!is_operator && !is_redirected && !word.empty()) commands.back().push_back(word);
    if (!ends_here && !is_operator) continue;
    commands.emplace_back();
    is_redirected = false;
  }
  return commands;
}

/// A loop of the shell's has a variable in place of the source. With this name, its flags can still be read.
void name_looped_source(Strings& argv) {
  compiler::Arguments arguments = compiler::read_arguments(argv);
  const auto variable = std::ranges::find_if(arguments, [](const compiler::Argument& argument) {
    return argument.is_input() && argument.value.starts_with('$');
  });
  if (variable == arguments.end() || !compiler::has_option(arguments, compiler::Option::compiles)) return;
  variable->words = {variable->value + ".cu"};
  argv = compiler::words_of(arguments);
}

void read_compiler(const plan::Plan& plan, Strings argv, const fs::path& folder, CommandListing& listing) {
  if (compiler::is_nvcc(argv[0])) {
    const fs::path program = to_path(argv[0]);
    if (plan.facts.toolkit && (!program.has_parent_path() || is_within(program, plan.workspace.toolkit())))
      argv[0] = to_text(plan.facts.toolkit->nvcc);
    if (!compiler::read_compile_line(argv).cuda) name_looped_source(argv);
  }
  const compiler::CompileLine line = compiler::read_compile_line(argv);
  const compiler::Arguments arguments = compiler::read_arguments(argv, line.driver);
  if (!line.cuda && compiler::has_option(arguments, compiler::Option::makes_no_code)) return;
  if (!compiler::has_option(arguments, compiler::Option::compiles)) listing.links.push_back(argv);
  if (line.cuda) {
    for (compiler::CompileCommand& compile :
         compiler::cuda_compiles_in(build::as_forced(plan, argv), folder)) {
      compile.argv.push_back(to_text(compile.file));
      listing.compiles.push_back(std::move(compile));
    }
  } else if (!line.source.empty() || compiler::compiles_for_native_cpu(argv)) {
    listing.compiles.push_back(
        {folder, (folder / to_path(line.source)).lexically_normal(), line.output, argv});
  }
}

void read_line(const plan::Plan& plan, const std::string& line, fs::path folder, CommandListing& listing) {
  for (Strings words : simple_commands(line)) {
    if (words.size() == 2 && words[0] == "cd") folder /= to_path(words[1]);
    if (words.empty() || has(Strings{"echo", "printf", "which"}, words[0])) continue;
    // A compiler may stand behind a wrapper, such as libtool.
    words.erase(words.begin(), std::ranges::find_if(words, [](const std::string& word) {
                  return !word.starts_with('-') && !has(word, '=') &&
                         compiler::read_compile_line({word}).driver != compiler::Driver::other;
                }));
    if (!words.empty()) read_compiler(plan, words, folder, listing);
  }
}

/// Whether running `line` in a dry run would do nothing but start another dry run.
bool only_starts_make(const std::string& line) {
  const std::vector<Strings> commands = simple_commands(line);
  const auto runs = [](const char* program) {
    return [program](const Strings& words) { return !words.empty() && words[0] == program; };
  };
  const auto makes = std::ranges::count_if(commands, runs("make"));
  return makes > 0 && makes + std::ranges::count_if(commands, runs("cd")) == std::ssize(commands) &&
         line.find_first_of("$`<>") == std::string::npos &&
         std::ranges::count(line, ';') < std::ssize(commands);
}

}  // namespace

bool MakeFolders::follow(const std::string& line) {
  if (const auto at = line.find(entering); at != std::string::npos) {
    folders_.push_back(to_path(line.substr(at + entering.size(), line.size() - at - entering.size() - 1)));
    return true;
  }
  if (!contains(line, ": Leaving directory '")) return false;
  if (folders_.size() > 1) folders_.pop_back();
  return true;
}

void read_listing(const plan::Plan& plan, const std::string& text, const fs::path& folder,
                  CommandListing& listing) {
  MakeFolders folders(folder);
  const Strings lines = split(replace_all(text, "\\\n", " "), "\n");
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (folders.follow(*line)) continue;
    if (!only_starts_make(*line)) {
      read_line(plan, *line, folders.current(), listing);
    } else if (line + 1 == lines.end() || !contains(line[1], entering)) {
      listing.sub_makes.push_back({folders.current(), *line});
    }
  }
}

}  // namespace cuship::trial
