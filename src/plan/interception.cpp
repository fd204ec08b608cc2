#include "plan/interception.hpp"

#include <fmt/format.h>

#include "base/sha256.hpp"
#include "compiler/interception.hpp"

namespace cuship::plan {

fs::path nvcc_log_in(std::string_view folder, const Workspace& workspace) {
  return to_path(folder) / (sha256(to_text(workspace.root)).substr(0, 16) + ".csv");
}

std::string nvcc_log_flag(const fs::path& log) { return "--time=" + to_text(log) + " "; }

Step compile_step(const CompilePlan& plan, std::string name, Strings argv) {
  Step step{std::move(name), std::move(argv), build_folder(plan)};
  if (plan.variant.os == Os::windows) return step;
  std::string preloaded = build_variable(plan, "LD_PRELOAD");
  const auto preload = [&](const char* library) {
    preloaded += fmt::format("{}{}/{}/{}", preloaded.empty() ? "" : ":", temporary_placeholder,
                             compiler::platform_token, library);
  };
  preload(compiler::interceptor_name);
  const bool logs_binaries = plan.in_place && !plan.pins.archs.empty();
  if (logs_binaries) preload(compiler::binary_log_library);
  step.env = {{"LD_PRELOAD", preloaded},
              {compiler::intercept_program_variable, to_text(plan.facts.cuship)},
              {compiler::intercept_settings_variable, to_text(plan.workspace.launcher_settings())}};
  if (logs_binaries) step.env[compiler::binary_log_variable] = to_text(plan.workspace.binary_log());
  if (plan.variant.uses_cuda || plan.in_place)
    step.env["NVCC_PREPEND_FLAGS"] = nvcc_log_flag(nvcc_log_in(temporary_placeholder, plan.workspace)) +
                                     build_variable(plan, "NVCC_PREPEND_FLAGS");
  return step;
}

Step as_run_by_hand(Step step) {
  for (const char* name : {"LD_PRELOAD", "NVCC_PREPEND_FLAGS", compiler::intercept_program_variable,
                           compiler::intercept_settings_variable})
    step.env.erase(name);
  return step;
}

}  // namespace cuship::plan
