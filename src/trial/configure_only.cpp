#include "trial/configure_only.hpp"

#include "audit/sources.hpp"
#include "base/error.hpp"
#include "build/configure.hpp"
#include "build/workspace.hpp"
#include "checks/pin_check.hpp"
#include "cuda/gpus.hpp"
#include "monitor/launcher_setup.hpp"
#include "trial/cuda_compiles.hpp"

namespace cuship::trial {

Configured configure_only(const plan::Plan& plan, const std::vector<int>& gpus) {
  try {
    const build::OpenWorkspace workspace(plan, {});
    Log log(plan.workspace.log(), {});
    const launcher::LauncherSettings launcher = monitor::set_up_launcher(plan);
    const std::vector<compiler::CompileCommand> listed = build::configure(plan, log);
    const std::vector<compiler::CompileCommand> commands = cuda_compiles(plan, listed);
    // As in a build, a project's own commands are held to the pin only if it has no others.
    const checks::PinCheck check = checks::check_pins(
        plan, std::ranges::any_of(listed, &compiler::CompileCommand::is_cuda) ? listed : commands);
    plan::Pins pins = check.effective;
    pins.gpus = cuda::capability_texts(gpus);
    Configured configured{pins.archs, {}, checks::comparison_options(plan, launcher), log.findings()};
    configured.sources = checks::compare_sources(
        checks::search_sources(plan, pins, commands, configured.comparison, checks::GateSearch::always), pins,
        configured.comparison);
    append(configured.findings, check.findings);
    append(configured.findings, audit::check_native_cpu(listed));
    return configured;
  } catch (const fs::filesystem_error& problem) {
    throw file_error(problem);
  }
}

}  // namespace cuship::trial
