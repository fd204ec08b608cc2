#include "build/trial_compile.hpp"

#include "build/advice.hpp"
#include "plan/commands.hpp"

namespace cuship::build {
namespace {

Strings trial_argv(const plan::CompilePlan& plan) {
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

void blame_toolchain(const plan::CompilePlan& plan, const Error& failure) {
  Strings argv = trial_argv(plan);
  if (argv.empty()) return;
  const Strings launch = plan::launcher_argv(plan);
  argv.insert(argv.begin(), launch.begin(), launch.end());
  Command command = plan::command_for(plan, {.argv = argv, .folder = plan.workspace.root / "trial"});
  write_file(command.folder / "trial.cu", "__global__ void trial() {}\n");
  write_file(command.folder / "trial.cpp", "void trial() {}\n");

  compiler::Diagnosis diagnosis;
  const ProcessResult result = run(command, [&](std::string_view line) { diagnosis.read(line); });
  if (result.ok()) return;
  const Strings excerpt = diagnosis.excerpt();
  Findings both = {{"toolchain-failed",
                    "a trivial file does not compile with this toolchain:\n  " + join(excerpt, "\n  "),
                    advice_on(plan, diagnosis)}};
  both.front().add_fix("run `cuship doctor`");
  // The project's own failure is added only if it says something else.
  if (excerpt.empty() || !contains(failure.findings().front().message, excerpt.front()))
    append(both, failure.findings());
  throw Error(Failure::system, both);
}

}  // namespace cuship::build
