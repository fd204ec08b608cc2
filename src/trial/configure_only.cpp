#include "trial/configure_only.hpp"

#include "audit/sources.hpp"
#include "base/error.hpp"
#include "build/configure.hpp"
#include "build/workspace.hpp"
#include "checks/pin_check.hpp"
#include "cuda/gpus.hpp"
#include "monitor/launcher_setup.hpp"

namespace cuship::trial {

Configured configure_only(const plan::Plan& plan, const std::vector<int>& gpus) {
  try {
    const build::OpenWorkspace workspace(plan, {});
    Log log(plan.workspace.log(), {});
    const launcher::LauncherSettings launcher = monitor::set_up_launcher(plan);
    const std::vector<compiler::CompileCommand> commands = build::configure(plan, log);
    const checks::PinCheck check = checks::check_pins(plan, commands);
    plan::Pins pins = check.effective;
    pins.gpus.clear();
    for (const int gpu : gpus) pins.gpus.push_back(cuda::capability_text(gpu));
    Configured configured{pins.archs, {}, checks::comparison_options(plan, launcher), log.findings()};
    configured.sources = checks::compare_sources(
        checks::search_sources(plan, pins, commands, configured.comparison, checks::GateSearch::always), pins,
        configured.comparison);
    append(configured.findings, check.findings);
    append(configured.findings, audit::check_native_cpu(commands));
    return configured;
  } catch (const fs::filesystem_error& problem) {
    throw file_error(problem);
  }
}

}  // namespace cuship::trial
