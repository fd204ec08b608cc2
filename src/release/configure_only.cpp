#include "release/configure_only.hpp"

#include "audit/sources.hpp"
#include "base/error.hpp"
#include "build/configure.hpp"
#include "build/pin_check.hpp"
#include "build/workspace.hpp"
#include "cuda/gpus.hpp"

namespace cuship::release {

Configured configure_only(const plan::Plan& plan, const std::vector<int>& gpus) {
  try {
    const build::OpenWorkspace workspace(plan, {});
    Log log(plan.workspace.log(), {});
    const launcher::LauncherSettings launcher = build::set_up_launcher(plan);
    const std::vector<compiler::CompileCommand> commands = build::configure(plan, log);
    const build::PinCheck check = build::check_pins(plan, commands);
    plan::Pins pins = check.effective;
    pins.gpus.clear();
    for (const int gpu : gpus) pins.gpus.push_back(cuda::capability_text(gpu));
    Configured configured{pins.archs, {}, build::comparison_options(plan, launcher), log.findings()};
    configured.sources = build::compare_sources(
        build::search_sources(plan, pins, commands, configured.comparison, build::GateSearch::always), pins,
        configured.comparison);
    append(configured.findings, check.findings);
    append(configured.findings, audit::check_native_cpu(commands));
    return configured;
  } catch (const fs::filesystem_error& problem) {
    throw file_error(problem);
  }
}

}  // namespace cuship::release
