#include "trial/trial_configure.hpp"

#include "base/quoting.hpp"
#include "build/configure.hpp"
#include "build/workspace.hpp"
#include "checks/pin_check.hpp"
#include "init/cmake_text.hpp"
#include "monitor/launcher_setup.hpp"

namespace cuship::trial {
namespace {

/// FindCUDA writes a script for each file, which starts by setting nvcc's path, flags and source.
Strings findcuda_command(const fs::path& script) {
  std::map<std::string, Strings> variables;
  for (const init::CmakeCall& call :
       init::cmake_calls(fs::is_regular_file(script) ? read_file(script) : "")) {
    if (call.name != "set" || call.arguments.empty()) continue;
    variables.emplace(call.arguments[0],
                      split(join({call.arguments.begin() + 1, call.arguments.end()}, ";"), ";"));
  }
  Strings argv;
  for (const char* name : {"CUDA_NVCC_EXECUTABLE", "nvcc_flags", "CUDA_NVCC_FLAGS", "CUDA_NVCC_FLAGS_RELEASE",
                           "format_flag", "source_file"}) {
    for (const std::string& item : variables[name])
      std::ranges::move(split(item, " "), std::back_inserter(argv));
  }
  return argv;
}

/// The compiles of CUDA files that the project runs by itself, which CMake does not list.
std::vector<compiler::CompileCommand> custom_compiles(const plan::Plan& plan) {
  const fs::path folder = plan.workspace.build();
  std::vector<compiler::CompileCommand> compiles;
  for (const std::string& line : split(replace_all(build::needed_commands(plan), " && ", "\n"), "\n")) {
    Strings argv = native_words(line);
    if (argv.size() > 2 && argv[argv.size() - 2] == "-P")
      argv = findcuda_command(folder / to_path(argv.back()));
    const auto source =
        std::ranges::find_if(argv, [](const std::string& word) { return word.ends_with(".cu"); });
    if (source != argv.end() && compiler::is_nvcc(argv[0]))
      compiles.push_back({folder, folder / to_path(*source), "", argv});
  }
  return compiles;
}

/// Every compile of a CUDA file, with the list that the launcher will give it.
std::vector<compiler::CompileCommand> cuda_compiles(const plan::Plan& plan,
                                                    std::vector<compiler::CompileCommand> listed) {
  std::erase_if(listed, [](const compiler::CompileCommand& command) { return !command.is_cuda(); });
  const bool has_only_custom = listed.empty();
  for (compiler::CompileCommand& compile : custom_compiles(plan)) {
    if (has_only_custom &&
        !compiler::has_option(compiler::read_arguments(compile.argv), compiler::Option::architecture))
      compile.argv = compiler::with_archs(compile.argv, cuda::to_gencode_flags(plan.pins.archs));
    compile.argv = compiler::with_archs(compile.argv, plan.forced_archs);
    // The nvcc on PATH may be a script, so only a build shows which toolkit a bare name leads to.
    if (!to_path(compile.argv[0]).has_parent_path())
      compile.argv[0] = to_text(plan.facts.toolkit.value().nvcc);
    listed.push_back(std::move(compile));
  }
  return listed;
}

void check_trial_pin(const plan::Plan& plan, const std::vector<compiler::CompileCommand>& compiles,
                     init::Trial& trial) {
  trial.result = compiles.empty() ? init::Trial::Result::no_cuda : init::Trial::Result::other_list;
  const Findings errors = errors_in(checks::check_pins(plan, compiles).findings);
  for (const compiler::CompileCommand& compile : compiles)
    std::ranges::move(compiler::archs_in(compile.argv, plan.pins.cuda), std::back_inserter(trial.compiled));
  if (!errors.empty()) throw Error(Failure::check, errors);
  trial.result = init::Trial::Result::pin_holds;
}

}  // namespace

init::Trial try_configure(const plan::Plan& plan) {
  const build::OpenWorkspace workspace(plan, {});
  const fs::path folder = plan.workspace.build();
  Log log(plan.workspace.log(), {});
  monitor::set_up_launcher(plan);
  init::ask_for_targets(folder);
  init::Trial trial{.pinned = plan.pins.archs};
  try {
    const std::vector<compiler::CompileCommand> compiles = cuda_compiles(plan, build::configure(plan, log));
    trial.targets = init::read_targets(folder);
    check_trial_pin(plan, compiles, trial);
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;
    trial.problem = error.findings().front();
  }
  trial.options = config::read_cmake_cache(folder);
  return trial;
}

}  // namespace cuship::trial
