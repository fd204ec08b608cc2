#include <fmt/core.h>

#include "base/json.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/toolkit_json.hpp"
#include "config/matrix.hpp"
#include "host/build_environment.hpp"
#include "host/checkup.hpp"
#include "host/compatibility.hpp"
#include "host/gpus.hpp"
#include "host/install.hpp"
#include "plan/compile_commands.hpp"
#include "plan/plan.hpp"

namespace cuship::cli {
namespace {

struct VariantHealth {
  std::string name;
  std::string status;  ///< ready, blocked, or elsewhere
  std::string detail;
};

struct Checkup {
  host::Resources resources = host::probe_resources();
  fs::path cache = host::cache_folder();
  std::optional<std::uint64_t> free_disk = host::free_disk(cache);
  host::ToolkitSearch search = host::find_toolkits();
  host::Programs programs;
  std::optional<fs::path> installer = host::find_installer();
  std::optional<host::GpuReport> gpus;
  std::vector<VariantHealth> variants;
  Findings findings;
};

/// Runs `check`, and turns what it throws into findings.
void collect_errors(Findings& findings, const std::function<void()>& check) {
  try {
    check();
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;
    append(findings, error.findings());
  }
}

/// The programs as a build with this toolkit would find them.
host::Programs programs_for(const config::Variant& variant, const host::Toolkit* toolkit,
                            Findings& findings) {
  Environment env;
  collect_errors(findings, [&] { env = host::build_environment(host::this_cpu(), toolkit); });
  for (const auto& [name, value] : variant.env) env[name] = value;
  return host::probe_programs(variant.host_compiler, env);
}

void examine_variant(Checkup& checkup, const config::Project& project, const config::Variant& variant) {
  if (variant.os != host::this_os() || variant.cpu != host::this_cpu()) {
    checkup.variants.push_back(
        {variant.name, "elsewhere",
         fmt::format("needs {} on {}", to_string(variant.os), to_string(variant.cpu))});
    return;
  }
  Findings findings;
  plan::Facts facts{.os = host::this_os(),
                    .cpu = host::this_cpu(),
                    .resources = checkup.resources,
                    .environment = current_environment()};
  collect_errors(findings, [&] {
    const host::Toolkit* toolkit =
        variant.uses_cuda ? host::select_toolkit(checkup.search, variant.cuda, variant.cuda_libraries)
                          : nullptr;
    facts.programs = programs_for(variant, toolkit, findings);
    append(findings, host::check_programs(facts.programs, variant.commands.empty()));
    if (variant.uses_cuda && toolkit == nullptr) {
      throw host::missing_toolkit(checkup.search, variant.cuda, variant.place("cuda"));
    }
    if (toolkit == nullptr) return;
    facts.toolkit = *toolkit;
    facts.toolkit_targets = host::toolkit_targets(*toolkit);
    append(findings, host::check_toolkit(*toolkit, variant.cuda_libraries));
    const plan::Plan plan = plan::make_plan(project, variant, facts);
    if (facts.programs.compiler) {
      append(findings, host::check_host_compiler(*facts.programs.compiler, *toolkit, plan::nvcc_flags(plan)));
    }
    for (const Finding& finding : plan.findings) {
      if (finding.severity == Severity::error) findings.push_back(finding);
    }
  });
  checkup.variants.push_back({variant.name, has_errors(findings) ? "blocked" : "ready",
                              facts.toolkit ? "CUDA " + to_string(facts.toolkit->version) : ""});
  append(checkup.findings, findings);
}

/// With no matrix to say what is needed, only the preferred toolkit's faults are errors.
void examine_toolkits(Checkup& checkup) {
  append(checkup.findings, host::check_programs(checkup.programs, true));
  if (checkup.search.toolkits.empty()) {
    append(checkup.findings, host::missing_toolkit(checkup.search, {}).findings());
  }
  for (const host::Toolkit& toolkit : checkup.search.toolkits) {
    Findings findings = host::check_toolkit(toolkit, {});
    if (const auto compiler = programs_for({}, &toolkit, findings).compiler) {
      append(findings, host::check_host_compiler(*compiler, toolkit,
                                                 plan::with_nvcc_variables({}, current_environment())));
    }
    for (Finding& finding : findings) {
      if (&toolkit != &checkup.search.toolkits.front()) finding.severity = Severity::warning;
      checkup.findings.push_back(finding);
    }
  }
}

void examine_machine(Checkup& checkup) {
  checkup.programs = programs_for({}, nullptr, checkup.findings);
  append(checkup.findings, checkup.search.problems);
  append(checkup.findings, host::check_writable(checkup.cache));
  if (checkup.free_disk) append(checkup.findings, host::check_disk(checkup.cache, *checkup.free_disk));
  append(checkup.findings, host::check_memory(checkup.resources));
  append(checkup.findings, host::check_platform());
  Findings no_gpu;  // Building needs none.
  collect_errors(no_gpu, [&] { checkup.gpus = host::probe_gpus(); });
}

Checkup examine(const Arguments& arguments) {
  Checkup checkup;
  examine_machine(checkup);
  const fs::path file = to_path(matrix_path(arguments));
  if (arguments.flag("--matrix") || arguments.flag("VARIANT") || fs::exists(file)) {
    const config::Matrix matrix = config::load_matrix(file);
    for (const config::Variant& variant : config::select_variants(matrix, arguments.values("VARIANT"))) {
      examine_variant(checkup, matrix.project, variant);
    }
  } else {
    examine_toolkits(checkup);
  }
  Findings distinct;
  for (const Finding& finding : checkup.findings) {
    if (!has(distinct, finding)) distinct.push_back(finding);
  }
  const auto is_missing = [](const Finding& finding) { return finding.rule == "toolkit-missing"; };
  if (!checkup.installer && std::any_of(distinct.begin(), distinct.end(), is_missing)) {
    distinct.push_back({"no-installer", Severity::warning,
                        "'cuship toolkit install' needs micromamba, mamba or conda",
                        "install micromamba, which is one file"});
  }
  checkup.findings = distinct;
  return checkup;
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
          {"cores", checkup.resources.cores},
          {"memory", checkup.resources.memory},
          {"cache", {{"path", to_text(checkup.cache)}, {"free", or_null(checkup.free_disk)}}},
          {"programs",
           {{"cmake", doctor_tool_json(checkup.programs.cmake)},
            {"ninja", doctor_tool_json(checkup.programs.ninja)},
            {"ccache", doctor_tool_json(checkup.programs.ccache)},
            {"compiler", doctor_tool_json(checkup.programs.compiler)}}},
          {"toolkits", toolkits_json(checkup.search.toolkits)},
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
  const host::Resources& resources = checkup.resources;
  std::vector<Strings> rows = {
      {"system", fmt::format("{} {}", to_string(host::this_os()), to_string(host::this_cpu()))},
      {"cores", std::to_string(resources.cores), resources.cores_reason},
      {"memory", format_size(resources.memory), resources.memory_reason},
      {"cache", checkup.free_disk ? format_size(*checkup.free_disk) + " free" : "", to_text(checkup.cache)},
      doctor_tool_row("cmake", checkup.programs.cmake),
      doctor_tool_row("ninja", checkup.programs.ninja),
      doctor_tool_row("ccache", checkup.programs.ccache),
      doctor_tool_row("compiler", checkup.programs.compiler)};
  for (const host::Toolkit& toolkit : checkup.search.toolkits) {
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
          "Check this machine against the matrix, and say how to mend what is missing",
          {{"VARIANT", "NAME", "Variants to check (default: all)", true}, matrix_option(), json_option()},
          {"cuship doctor", "cuship doctor linux-x64-cuda-12.4", "cuship doctor --json"},
          run_doctor};
}

}  // namespace cuship::cli
