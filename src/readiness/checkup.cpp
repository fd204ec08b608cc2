#include "readiness/checkup.hpp"

#include <fmt/format.h>

#include "checks/audit_request.hpp"
#include "compiler/nvcc_line.hpp"
#include "host/build_environment.hpp"
#include "host/checkup.hpp"
#include "host/compatibility.hpp"
#include "host/install.hpp"
#include "readiness/readiness.hpp"

namespace cuship::readiness {
namespace {

/// Runs `check`, and turns what it throws into findings.
void collect_errors(Findings& findings, const std::function<void()>& check) {
  try {
    check();
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;
    append(findings, error.findings());
  }
}

/// The programs that a variant with no settings of its own would get with this toolkit, which may be null.
host::Programs default_programs(const probe::Machine& machine, const host::Toolkit* toolkit,
                                Findings& findings) {
  Environment env;
  collect_errors(findings, [&] { env = host::build_environment(host::this_cpu(), toolkit); });
  return env.empty() ? machine.programs : host::probe_programs({}, env);
}

Checkup check_machine(const probe::Machine& machine) {
  Checkup checkup{machine};
  checkup.machine.programs = default_programs(machine, nullptr, checkup.findings);
  append(checkup.findings, machine.toolkits.problems);
  append(checkup.findings, host::check_writable(machine.cache_folder));
  if (machine.free_disk) append(checkup.findings, host::check_disk(machine.cache_folder, *machine.free_disk));
  append(checkup.findings, host::check_memory(machine.resources));
  append(checkup.findings, host::check_platform());
  Findings no_gpu;  // Building needs none.
  collect_errors(no_gpu, [&] { checkup.gpus = host::probe_gpus(); });
  return checkup;
}

VariantHealth check_variant(probe::Prober& prober, const config::Variant& variant, Findings& all) {
  if (const auto why = why_not_here(prober, variant); why && !why->needs_toolkit)
    return {variant.name, "elsewhere",
            fmt::format("needs {} on {}", to_string(variant.os), to_string(variant.cpu))};
  const Readiness readiness = check_readiness(prober, variant);
  Findings findings = readiness.advice;
  if (const host::Toolkit* toolkit = prober.toolkit_for(variant))
    collect_errors(findings,
                   [&] { append(findings, host::check_toolkit(*toolkit, variant.cuda_libraries)); });
  for (const Error& blocker : readiness.blockers) append(findings, blocker.findings());
  // A list that the toolkit cannot compile has been reported already, and would only fail the audit as well.
  if (readiness.plan && !has_errors(readiness.plan->pins.findings)) {
    if (const auto report = checks::audit_planned_list(*readiness.plan))
      append(findings, errors_in(report->findings));
  }
  append(all, findings);
  const host::Toolkit* toolkit = prober.toolkit_for(variant);
  return {variant.name, has_errors(findings) ? "blocked" : "ready",
          toolkit != nullptr ? "CUDA " + to_string(toolkit->version) : ""};
}

/// The findings without repeats, and with a note on the installer if a toolkit is missing.
Checkup finished(Checkup checkup) {
  Findings distinct;
  for (Finding finding : checkup.findings) {
    if (finding.rule == "tool-missing" && has(Strings{"cmake", "ninja", "compiler"}, finding.subject))
      finding.rule = "program-missing";  // docs/rules.md gives `doctor` this name for them.
    if (!has(distinct, finding)) distinct.push_back(finding);
  }
  if (!host::find_installer() && has(distinct, "toolkit-missing", &Finding::rule)) {
    distinct.push_back({"no-installer", "'cuship toolkit install' needs micromamba, mamba or conda",
                        "install micromamba, which is one file"});
  }
  checkup.findings = distinct;
  return checkup;
}

}  // namespace

Checkup check_variants(const config::Project& project, const std::vector<config::Variant>& variants) {
  probe::Prober prober(project);
  Checkup checkup = check_machine(prober.machine());
  for (const config::Variant& variant : variants)
    checkup.variants.push_back(check_variant(prober, variant, checkup.findings));
  return finished(std::move(checkup));
}

Checkup check_toolkits() {
  const probe::Machine machine = probe::probe_machine();
  const std::vector<host::Toolkit>& toolkits = machine.toolkits.toolkits;
  Checkup checkup = check_machine(machine);
  append(checkup.findings, host::check_programs(checkup.machine.programs, true));
  if (toolkits.empty()) append(checkup.findings, host::missing_toolkit(machine.toolkits, {}).findings());
  const bool allow_unsupported =
      compiler::allows_unsupported_compiler(compiler::with_nvcc_variables({}, current_environment()));
  for (const host::Toolkit& toolkit : toolkits) {
    Findings findings = host::check_toolkit(toolkit, {});
    if (const auto compiler = default_programs(machine, &toolkit, findings).compiler)
      append(findings, host::check_host_compiler(*compiler, toolkit, allow_unsupported));
    for (Finding& finding : findings) {
      if (&toolkit != &toolkits.front()) finding.set_severity(Severity::warning);
      checkup.findings.push_back(finding);
    }
  }
  return finished(std::move(checkup));
}

}  // namespace cuship::readiness
