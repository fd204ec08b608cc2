#include <fmt/format.h>

#include "base/json.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/toolkit_json.hpp"
#include "readiness/checkup.hpp"

namespace cuship::cli {
namespace {

using readiness::Checkup;
using readiness::VariantHealth;

Checkup examine(const Arguments& arguments) {
  const fs::path file = to_path(matrix_path(arguments));
  if (!arguments.flag("--matrix") && !arguments.flag("VARIANT") && !fs::exists(file))
    return readiness::check_toolkits();
  const config::Matrix matrix = config::load_matrix(file);
  return readiness::check_variants(matrix.project,
                                   config::select_variants(matrix, arguments.values("VARIANT")));
}

template <typename Tool>
Json doctor_tool_json(const std::optional<Tool>& tool) {
  return tool ? Json{{"path", to_text(tool->path)}, {"version", to_string(tool->version)}} : Json(nullptr);
}

Json checkup_json(const Checkup& checkup) {
  Json gpus = Json::array();
  for (const host::Gpu& gpu : checkup.gpus.value_or(host::GpuReport{}).gpus) {
    gpus.push_back({{"name", gpu.name}, {"cc", gpu.capability}});
  }
  Json variants = Json::array();
  for (const VariantHealth& variant : checkup.variants) {
    variants.push_back({{"name", variant.name}, {"status", variant.status}});
  }
  return {{"schema", 1},
          {"os", to_string(host::this_os())},
          {"cpu", to_string(host::this_cpu())},
          {"cores", checkup.machine.resources.cores},
          {"memory", checkup.machine.resources.memory},
          {"cache",
           {{"path", to_text(checkup.machine.cache_folder)}, {"free", or_null(checkup.machine.free_disk)}}},
          {"programs",
           {{"cmake", doctor_tool_json(checkup.machine.programs.cmake)},
            {"ninja", doctor_tool_json(checkup.machine.programs.ninja)},
            {"ccache", doctor_tool_json(checkup.machine.programs.ccache)},
            {"compiler", doctor_tool_json(checkup.machine.programs.compiler)}}},
          {"toolkits", toolkits_json(checkup.machine.toolkits.toolkits)},
          {"gpus", gpus},
          {"driver", checkup.gpus ? Json(checkup.gpus->driver.part(0)) : Json(nullptr)},
          {"variants", variants},
          {"findings", findings_json(checkup.findings)}};
}

template <typename Tool>
Strings doctor_tool_row(const std::string& name, const std::optional<Tool>& tool) {
  return tool ? Strings{name, to_string(tool->version), to_text(tool->path)} : Strings{name, "missing"};
}

std::string checkup_text(const Checkup& checkup) {
  const host::Resources& resources = checkup.machine.resources;
  std::vector<Strings> rows = {
      {"system", fmt::format("{} {}", to_string(host::this_os()), to_string(host::this_cpu()))},
      {"cores", std::to_string(resources.cores), resources.cores_reason},
      {"memory", format_size(resources.memory), resources.memory_reason},
      {"cache", checkup.machine.free_disk ? format_size(*checkup.machine.free_disk) + " free" : "",
       to_text(checkup.machine.cache_folder)},
      doctor_tool_row("cmake", checkup.machine.programs.cmake),
      doctor_tool_row("ninja", checkup.machine.programs.ninja),
      doctor_tool_row("ccache", checkup.machine.programs.ccache),
      doctor_tool_row("compiler", checkup.machine.programs.compiler)};
  for (const host::Toolkit& toolkit : checkup.machine.toolkits.toolkits) {
    rows.push_back({"toolkit", to_string(toolkit.version), to_text(toolkit.root)});
  }
  for (const host::Gpu& gpu : checkup.gpus.value_or(host::GpuReport{}).gpus) {
    rows.push_back(
        {"gpu", gpu.capability, fmt::format("{}, driver {}", gpu.name, checkup.gpus->driver.part(0))});
  }
  if (!checkup.gpus) rows.push_back({"gpu", "none", "building and auditing need none"});
  for (const VariantHealth& variant : checkup.variants) {
    rows.push_back(
        {"variant", variant.status, variant.name + (variant.detail.empty() ? "" : ": " + variant.detail)});
  }
  return columns(rows);
}

int run_doctor(const Arguments& arguments) {
  const Checkup checkup = examine(arguments);
  if (arguments.flag("--json")) {
    print(dump(checkup_json(checkup)));
  } else {
    print(checkup_text(checkup));
    say(checkup.findings);
    if (!has_errors(checkup.findings)) say("Nothing stands in the way of a build.");
  }
  return has_errors(checkup.findings) ? 1 : 0;
}

}  // namespace

Subcommand doctor_command() {
  return {"doctor",
          "Check this machine against the matrix, and say how to fix what is missing",
          {{"VARIANT", "NAME", "Variants to check (default: all)", true}, matrix_option(), json_option()},
          {"cuship doctor", "cuship doctor linux-x64-cuda-12.4", "cuship doctor --json"},
          run_doctor};
}

}  // namespace cuship::cli
