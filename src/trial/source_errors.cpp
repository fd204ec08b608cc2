#include "trial/source_errors.hpp"

#include <atomic>

#include "base/parallel.hpp"
#include "base/stopwatch.hpp"
#include "cuda/removals.hpp"
#include "plan/commands.hpp"
#include "trial/reached_files.hpp"

namespace cuship::trial {
namespace {

/// No file is begun after this time, and one that has run for twice as long is given up.
constexpr double seconds_to_parse = 10;

/// Empty for a compile that cuship cannot ask for only its errors.
Strings parsing_command(const plan::Plan& plan, const compiler::CompileCommand& compile,
                        const fs::path& output) {
  const compiler::CompileLine line = for_inspection(plan, compile);
  const std::string words = join(line.argv, " ");
  const bool is_nvcc = line.driver == compiler::Driver::nvcc;
  // Modules must be compiled in order.
  if (!(is_nvcc ? compile.is_cuda() : line.driver == compiler::Driver::gcc_like) ||
      !fs::is_regular_file(compile.file) || compile.needs_shell() || contains(words, "modmap") ||
      contains(words, "-fmodule"))
    return {};
  compiler::Arguments arguments = compiler::read_arguments(line.argv, line.driver);
  std::erase_if(arguments, [&](const compiler::Argument& argument) {
    return argument.is("-o") || argument.has(compiler::Option::compiles) ||
           argument.has(compiler::Option::makes_one_image) || argument.has(compiler::Option::makes_fatbin) ||
           argument.is("-dlto");
  });
  Strings argv = compiler::words_of(arguments);
  if (is_nvcc && compiler::has_option(compiler::read_arguments(line.argv), "-dc"))
    argv.emplace_back("-rdc=true");
  const Strings ending =
      is_nvcc ? Strings{"-ptx", "--fdevice-syntax-only", "-o", to_text(output)} : Strings{"-fsyntax-only"};
  argv.insert(argv.end(), ending.begin(), ending.end());
  return argv;
}

std::vector<const compiler::CompileCommand*> likeliest_first(
    const plan::Plan& plan, const std::vector<compiler::CompileCommand>& compiles) {
  std::vector<const compiler::CompileCommand*> order;
  visit_reached_files(plan.source, compiles, [&](const ReachedFile& file) {
    if (!has(order, file.compile) &&
        cuda::may_use_removed(file.text, file.compile->argv, plan.pins.cuda.value().release()))
      order.push_back(file.compile);
  });
  for (const compiler::CompileCommand& compile : compiles) {
    if (compile.is_cuda() && !has(order, &compile)) order.push_back(&compile);
  }
  return order;
}

/// An error that has no place is about the command, which is not the build's own.
bool is_error_of_source(const compiler::Diagnosis& diagnosis) {
  const auto& symptoms = diagnosis.symptoms();
  return symptoms.contains(compiler::Symptom::removed_feature) ||
         (diagnosis.location().line > 0 && !symptoms.contains(compiler::Symptom::missing_header));
}

}  // namespace

std::optional<SourceError> first_source_error(const plan::Plan& plan,
                                              const std::vector<compiler::CompileCommand>& compiles) {
  const std::vector<const compiler::CompileCommand*> order = likeliest_first(plan, compiles);
  std::vector<std::optional<SourceError>> errors(order.size());
  std::atomic<bool> is_found = false;
  const Stopwatch clock;
  parallel_for(order.size(), plan.parallelism.jobs, [&](std::size_t i) {
    if (is_found || clock.seconds() > seconds_to_parse) return;
    const TempFolder folder(plan.workspace.root);
    const Strings argv = parsing_command(plan, *order[i], folder.path() / "parsed.ptx");
    if (argv.empty()) return;
    Command command = plan::command_for(plan, {.argv = argv, .folder = order[i]->folder});
    command.env["TMPDIR"] = to_text(folder.path());
    command.timeout_seconds = 2 * seconds_to_parse;
    SourceError error{order[i]};
    const ProcessResult result = run(command, [&](std::string_view line) { error.diagnosis.read(line); });
    if (result.ok() || !is_error_of_source(error.diagnosis)) return;
    errors[i] = std::move(error);
    is_found = true;
  });
  const auto first = std::ranges::find_if(errors, [](const auto& error) { return error.has_value(); });
  return first == errors.end() ? std::nullopt : *first;
}

}  // namespace cuship::trial
