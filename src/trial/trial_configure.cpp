#include "trial/trial_configure.hpp"

#include "build/configure.hpp"
#include "build/workspace.hpp"
#include "checks/pin_check.hpp"
#include "monitor/launcher_setup.hpp"
#include "trial/cuda_compiles.hpp"
#include "trial/dry_run.hpp"
#include "trial/included_libraries.hpp"
#include "trial/linked_libraries.hpp"
#include "trial/trial_checks.hpp"

namespace cuship::trial {
namespace {

void stop_at_errors(const Findings& findings) {
  if (has_errors(findings)) throw Error(Failure::check, errors_in(findings));
}

std::string stubs_of(const std::optional<host::Toolkit>& toolkit) {
  if (!toolkit) return {};
  std::vector<fs::path> folders = toolkit->library_folders;
  folders.insert(folders.begin(),
                 toolkit->root / "lib64");  // Every toolkit that cuship installs has this name.
  for (const fs::path& folder : folders) {
    if (fs::is_directory(folder / "stubs"))
      return "${CUDA_HOME}/" + to_text((folder / "stubs").lexically_relative(toolkit->root));
  }
  return {};
}

Compiles configure_with_cmake(const plan::Plan& plan, Log& log, init::Trial& trial) {
  monitor::set_up_launcher(plan);
  init::ask_for_targets(plan.workspace.build());
  Compiles compiles = build::configure(plan, log);
  Compiles cuda = cuda_compiles(plan, compiles);
  std::erase_if(compiles, std::mem_fn(&compiler::CompileCommand::is_cuda));
  std::ranges::move(cuda, std::back_inserter(compiles));
  init::read_targets(plan.workspace.build(), trial);
  const std::string needed = build::needed_commands(plan);
  for (const init::CmakeTarget& target : trial.targets) {
    if (contains(needed, target.file)) trial.links.push_back(target.links);
  }
  return compiles;
}

/// Advances the trial's result past each check that holds, and throws at the first that does not.
void check_compiles(const plan::Plan& plan, const Compiles& compiles, init::Trial& trial) {
  using Result = init::Trial::Result;
  const auto first = std::ranges::find_if(compiles, &compiler::CompileCommand::is_cuda);
  trial.result = first == compiles.end() ? Result::no_cuda : Result::other_list;
  Findings findings = checks::check_pins(plan, compiles).findings;
  for (const compiler::CompileCommand& compile : compiles) {
    if (compile.is_cuda())
      std::ranges::move(compiler::archs_in(compile.argv, plan.pins.cuda), std::back_inserter(trial.compiled));
  }
  if (first == compiles.end() && !findings.empty()) {
    findings.front().message =
        plan.configure ? "the project compiles nothing with nvcc" : "its dry run shows no nvcc command";
    if (!plan.configure) findings.front().fix = "add the option or goal that turns its CUDA on to `command`";
  }
  stop_at_errors(findings);
  trial.result = Result::flags_refused;
  if (first != compiles.end()) stop_at_errors(check_flags(plan, *first));
  trial.result = Result::source_fails;
  trial.external = linked_libraries(plan, trial.links);
  if (plan.variant.uses_cuda) trial.included = included_libraries(plan, compiles);
  if (plan.variant.uses_cuda) stop_at_errors(check_source(plan, compiles, trial));
  trial.result = Result::other_toolkit;
  if (plan.facts.toolkit) stop_at_errors(check_linked_toolkit(plan, trial.links));
  trial.result = Result::native_cpu;
  stop_at_errors(check_cpu_options(plan, compiles));
  trial.result = Result::settled;
}

}  // namespace

init::Trial try_configure(const plan::Plan& plan) {
  const build::OpenWorkspace workspace(plan, {});
  Log log(plan.workspace.log(), {});
  init::Trial trial{.pinned = plan.pins.archs, .stubs = stubs_of(plan.facts.toolkit)};
  try {
    check_compiles(plan, plan.configure ? configure_with_cmake(plan, log, trial) : dry_run(plan, log, trial),
                   trial);
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;
    trial.problem = error.findings().front();
    // A file that the trial has generated goes with it.
    if (is_within(to_path(trial.problem.location.file), plan.workspace.root)) trial.problem.location = {};
  }
  if (plan.configure) trial.options = config::read_cmake_cache(plan.workspace.build());
  return trial;
}

}  // namespace cuship::trial
