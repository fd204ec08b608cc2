#include "release/configure.hpp"

#include <set>

#include "base/embedded.hpp"
#include "base/quoting.hpp"
#include "cuda/arch_syntax.hpp"

namespace cuship::embedded {
std::vector<EmbeddedFile> cmake_hook();
}

namespace cuship::release {
namespace {

/// CMake's first error with its indented explanation, or else the end of its output.
Finding configure_error(const Strings& lines, const fs::path& source) {
  auto first = std::find_if(lines.begin(), lines.end(),
                            [](const auto& line) { return line.starts_with("CMake Error"); });
  if (first == lines.end()) first -= std::min<std::ptrdiff_t>(10, std::ssize(lines));
  Strings shown;
  for (auto line = first; line != lines.end() && shown.size() < 25; ++line) {
    if (line != first && (line->starts_with("CMake ") || line->starts_with("-- "))) break;
    if (!line->empty()) shown.push_back(*line);
  }
  Finding finding{"configure-failed", Severity::error,
                  "CMake could not configure the project:\n  " + join(shown, "\n  ")};
  constexpr std::string_view lead = "CMake Error at ";
  if (first != lines.end() && first->starts_with(lead)) {
    const std::string place = first->substr(lead.size(), first->rfind(" (") - lead.size());
    const auto colon = place.rfind(':');
    const auto line = parse_integer(place.substr(colon + 1));
    if (line) finding.location = {to_text(source / to_path(place.substr(0, colon))), static_cast<int>(*line)};
  }
  return finding;
}

/// The matrix's own options among those that CMake says the project never read.
Findings unused_options(const Strings& lines, const config::Variant& variant) {
  Findings findings;
  auto line = std::find_if(lines.begin(), lines.end(),
                           [](const auto& text) { return contains(text, "variables were not used"); });
  for (; line != lines.end(); ++line) {
    const std::string name(trim(*line));
    if (name.empty() || (!variant.cmake.contains(name) && name != variant.arch_variable)) continue;
    findings.push_back({"cmake-option", Severity::warning, "the project never reads " + name,
                        "check its spelling against the project's options",
                        variant.place(name == variant.arch_variable ? "arch-variable" : "cmake")});
  }
  return findings;
}

/// The words of every command that the variant's targets need. The objects to compile are among them.
std::set<std::string> words_of_needed_commands(Session& session) {
  const plan::Plan& plan = session.plan();
  Strings argv = {to_text(plan.facts.programs.ninja.value().path), "-t", "commands"};
  argv.insert(argv.end(), plan.variant.targets.begin(), plan.variant.targets.end());
  const ProcessResult result = run(session.command(argv));
  if (!result.ok()) {
    throw Error(
        Failure::input, std::string(trim(result.output)),
        "`ninja -C " + native_line({to_text(plan.workspace.build())}) + " help` lists the project's targets",
        plan.variant.place("targets"));
  }
  std::set<std::string> words;
  for (const std::string& word : split(replace_all(result.output, "\\", "/"), " \n\"'")) {
    words.insert(word.starts_with("/Fo") ? word.substr(3) : word);
  }
  return words;
}

Strings trial_compile(const plan::Plan& plan) {
  const auto& compiler = plan.facts.programs.compiler;
  const bool gcc_like = compiler && compiler->kind != host::CompilerKind::msvc;
  if (!plan.facts.toolkit)
    return gcc_like ? Strings{to_text(compiler->path), "-c", "trial.cpp", "-o", "trial.o"} : Strings{};
  Strings argv = cuda::to_gencode_flags(plan.pins.archs);
  argv.insert(argv.begin(), {to_text(plan.facts.toolkit->nvcc), "-allow-unsupported-compiler"});
  if (gcc_like) argv.push_back("-ccbin=" + to_text(compiler->path));
  argv.insert(argv.end(), {"-c", "trial.cu", "-o", "trial.o"});
  return argv;
}

}  // namespace

std::vector<plan::CompileCommand> configure(Session& session, const LauncherSettings& launcher) {
  const plan::Plan& plan = session.plan();
  if (!fs::exists(plan.project.source / "CMakeLists.txt")) {
    throw Error(
        Failure::input, to_text(plan.project.source) + " has no CMakeLists.txt",
        "correct `source`, which is relative to the matrix's own folder, or give the variant a `command`",
        plan.project.source_place);
  }
  write_file(plan.workspace.hook(), embedded::cmake_hook().at(0).text);
  write_file(plan.workspace.pin_hook(), embedded::cmake_hook().at(1).text);
  Command command = session.command(plan.steps.at(0).argv);
  command.folder = plan.project.source;  // Relative paths in options mean what they do to the user.
  Strings lines;
  const int status = session.run(command, [&](std::string_view line) {
    lines.emplace_back(line);
    if (line.starts_with("-- ")) session.progress(-1, line.substr(3));
  });
  if (status != 0) {
    Finding finding = configure_error(lines, plan.project.source);
    finding.fix = session.how_to_repeat(command);
    throw Error(Failure::system, {finding});
  }
  session.check(unused_options(lines, plan.variant));

  const std::set<std::string> needed = words_of_needed_commands(session);
  const fs::path listing = plan.workspace.build() / "compile_commands.json";
  if (!fs::exists(listing)) return {};  // CMake writes none when nothing is compiled.
  std::vector<plan::CompileCommand> commands = plan::read_compile_commands(listing);
  // A name that the shell would quote is kept, since it cannot be looked up as a word.
  std::erase_if(commands, [&](const auto& compile) {
    return compile.output.find_first_of(" \"'$") == std::string::npos && !needed.contains(compile.output);
  });
  for (plan::CompileCommand& compile : commands) {  // As the launcher will run them.
    if (compile.is_cuda()) compile.argv = cuda::with_archs(compile.argv, launcher.forced_archs);
  }
  return commands;
}

bool try_launcher(Session& session, const LauncherSettings& launcher) {
  const plan::Plan& plan = session.plan();
  Strings argv = trial_compile(plan);
  if (argv.empty()) return true;
  const Strings launch = plan::launcher_argv(plan);
  argv.insert(argv.begin(), launch.begin(), launch.end());
  Command command = session.command(argv);
  command.folder = plan.workspace.root / "trial";
  write_file(command.folder / "trial.cu", "__global__ void trial() {}\n");
  write_file(command.folder / "trial.cpp", "void trial() {}\n");

  ProcessResult result = run(command);
  const bool has_remote = !command.env[remote_cache_variable].empty();
  const bool retry = has_remote && !result.ok();
  if (retry) {
    command.env[remote_cache_variable].clear();
    result = run(command);
  }
  make_empty_folder(launcher.records());
  if (result.ok()) return !retry;
  throw Error(Failure::system, {{"toolchain-failed", Severity::error,
                                 "a trivial file does not compile with this toolchain and cache:\n  " +
                                     std::string(trim(result.output)),
                                 "run `cuship doctor`; " + session.how_to_repeat(command)}});
}

}  // namespace cuship::release
