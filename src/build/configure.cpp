#include "build/configure.hpp"

#include <set>

#include "base/embedded.hpp"
#include "base/quoting.hpp"
#include "build/advice.hpp"
#include "plan/commands.hpp"

namespace cuship::embedded {
std::vector<EmbeddedFile> cmake_hook();
}

namespace cuship::build {
namespace {

/// The lines of the message that starts at `line`. CMake indents its text by two and wraps it, which this
/// undoes, and leaves alone what is indented further.
Strings unwrapped_message(Strings::const_iterator line, Strings::const_iterator end) {
  Strings message;
  bool is_in_paragraph = false;
  bool is_in_stack = false;
  for (; line != end; ++line) {
    if (!message.empty() && (line->starts_with("CMake ") || line->starts_with("-- "))) break;
    is_in_stack = is_in_stack || line->starts_with("Call Stack");
    const bool is_wrapped = line->find_first_not_of(' ') == 2 && !is_in_stack;
    if (is_wrapped && is_in_paragraph) {
      message.back() += line->substr(1);
    } else if (!trim(*line).empty()) {
      message.push_back(*line);
    }
    is_in_paragraph = is_wrapped;
  }
  return message;
}

/// The innermost place of a message's heading and call stack that lies in the project, or else the first.
Location place_in(const plan::Plan& plan, const Strings& message) {
  Location first;
  for (const std::string& line : message) {
    const std::string place(trim(replace_all(line.substr(0, line.rfind(" (")), "CMake Error at ", "")));
    const auto number = parse_integer(place.substr(place.rfind(':') + 1));
    if (!number || !has(place, ':') || !contains(line, " (")) continue;
    const fs::path file = plan.source / to_path(place.substr(0, place.rfind(':')));
    const Location location{to_text(file), static_cast<int>(*number)};
    if (is_within(file, plan.source)) return location;
    if (first.file.empty()) first = location;
  }
  return first;
}

/// CMake's first error with its explanation, or else the end of its output. Where that quotes a long run of a
/// compiler, only the compiler's error follows its first lines.
Finding configure_error(const plan::Plan& plan, const Strings& lines) {
  auto first = std::find_if(lines.begin(), lines.end(),
                            [](const auto& line) { return line.starts_with("CMake Error"); });
  if (first == lines.end()) first -= std::min<std::ptrdiff_t>(10, std::ssize(lines));
  Strings shown = unwrapped_message(first, lines.end());
  std::erase_if(shown, [](const std::string& line) { return trim(line).starts_with("#$"); });  // nvcc -v
  const auto stack =
      std::ranges::find_if(shown, [](const std::string& line) { return line.starts_with("Call Stack"); });
  Strings places(stack, shown.end());
  if (!shown.empty() && shown.front().starts_with("CMake Error at "))
    places.insert(places.begin(), shown.front());
  shown.erase(stack, shown.end());
  compiler::Diagnosis diagnosis;
  for (std::size_t i = 1; i < shown.size(); ++i) diagnosis.read(trim(shown[i]));
  if (shown.size() > 25) {
    shown.resize(3);
    for (const std::string& line : diagnosis.excerpt()) {
      if (line.starts_with("# --error")) break;  // CMake goes on to its next try.
      shown.push_back("  " + line);
    }
  }
  return {"configure-failed", "CMake could not configure the project:\n  " + join(shown, "\n  "),
          advice_on(plan, diagnosis), place_in(plan, places)};
}

/// The matrix's own options among those that CMake says the project never read.
Findings unused_options(const Strings& lines, const config::Variant& variant) {
  Findings findings;
  auto line = std::find_if(lines.begin(), lines.end(),
                           [](const auto& text) { return contains(text, "variables were not used"); });
  for (; line != lines.end(); ++line) {
    const std::string name(trim(*line));
    if (name.empty() || (!variant.cmake_value(name) && name != variant.arch_variable)) continue;
    findings.push_back({Rule("cmake-option", Severity::warning), "the project never reads " + name,
                        "check its spelling against the project's options",
                        variant.place(name == variant.arch_variable ? "arch-variable" : "cmake")});
  }
  return findings;
}

/// The words of every command that the variant's targets need. The objects to compile are among them.
std::set<std::string> words_of_needed_commands(const plan::Plan& plan) {
  std::set<std::string> words;
  for (const std::string& word : split(replace_all(needed_commands(plan), "\\", "/"), " \n\"'")) {
    words.insert(word.starts_with("/Fo") ? word.substr(3) : word);
  }
  return words;
}

}  // namespace

std::vector<compiler::CompileCommand> configure(const plan::Plan& plan, Log& log) {
  write_file(plan.workspace.hook(), "set(cuship_jobs " + std::to_string(plan.parallelism.jobs) + ")\n" +
                                        std::string(embedded::cmake_hook().at(0).text));
  write_file(plan.workspace.pin_hook(), embedded::cmake_hook().at(1).text);
  const Command command = plan::command_for(plan, plan.configure.value());
  Strings lines;
  const int status = log.run(command, [&](std::string_view line) {
    lines.emplace_back(line);
    if (line.starts_with("-- ")) log.progress(-1, line.substr(3));
  });
  if (status != 0) {
    Finding finding = configure_error(plan, lines);
    if (!plan.options.is_scratch) finding.add_fix(log.how_to_repeat(plan::line_to_repeat(plan, command)));
    throw Error(Failure::system, {finding});
  }
  log.check(unused_options(lines, plan.variant));

  const std::set<std::string> needed = words_of_needed_commands(plan);
  const fs::path listing = plan.workspace.build() / "compile_commands.json";
  if (!fs::exists(listing)) return {};  // CMake writes none when nothing is compiled.
  std::vector<compiler::CompileCommand> commands = compiler::read_compile_commands(listing);
  // A name that the shell would quote is kept, since it cannot be looked up as a word.
  std::erase_if(commands, [&](const auto& compile) {
    return compile.output.find_first_of(" \"'$") == std::string::npos && !needed.contains(compile.output);
  });
  for (compiler::CompileCommand& compile : commands) {
    if (compile.is_cuda()) compile.argv = as_forced(plan, compile.argv);
  }
  return commands;
}

Strings as_forced(const plan::CompilePlan& plan, const Strings& argv) {
  return compiler::with_host_compiler(compiler::with_archs(argv, plan.forced_archs),
                                      plan.forced_host_compiler);
}

std::string needed_commands(const plan::Plan& plan) {
  Strings argv = {to_text(plan.facts.programs.ninja.value().path), "-t", "commands"};
  argv.insert(argv.end(), plan.variant.targets.begin(), plan.variant.targets.end());
  const ProcessResult result = run(plan::command_for(plan, {.argv = argv, .folder = plan.workspace.build()}));
  if (!result.ok()) {
    throw Error(
        Failure::input, std::string(trim(result.output)),
        "`ninja -C " + native_line({to_text(plan.workspace.build())}) + " help` lists the project's targets",
        plan.variant.place("targets"));
  }
  return result.output;
}

std::string read_ninja_file(const plan::Plan& plan) {
  return read_file(plan.workspace.build() / "build.ninja");
}

bool has_custom_commands(std::string_view ninja_file) {
  // CMake's own, such as `install`, make files that end in .util.
  return std::ranges::any_of(split(ninja_file, "\n"), [](const std::string& line) {
    return line.starts_with("build ") && contains(line, ": CUSTOM_COMMAND") && !contains(line, ".util");
  });
}

bool has_link_commands(std::string_view ninja_file) {
  return std::ranges::any_of(split(ninja_file, "\n"), [](const std::string& line) {
    const bool is_hook = line.starts_with("POST_BUILD = ") || line.starts_with("PRE_LINK = ");
    return is_hook && !line.ends_with("= :") && !line.ends_with("= cd .");
  });
}

}  // namespace cuship::build
