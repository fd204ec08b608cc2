#include "trial/trial_configure.hpp"

#include "build/configure.hpp"
#include "build/workspace.hpp"
#include "checks/pin_check.hpp"
#include "monitor/launcher_setup.hpp"
#include "trial/cuda_compiles.hpp"

namespace cuship::trial {
namespace {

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
