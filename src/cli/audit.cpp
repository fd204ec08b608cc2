#include "audit/audit.hpp"

#include "audit/acceptance.hpp"
#include "audit/gate_search.hpp"
#include "audit/render.hpp"
#include "audit/report_json.hpp"
#include "audit/scan.hpp"
#include "audit/suggest.hpp"
#include "base/error.hpp"
#include "cli/audit_options.hpp"
#include "cli/console.hpp"
#include "cuda/toolkits.hpp"
#include "release/build.hpp"
#include "release/prepare.hpp"

namespace cuship::cli {
namespace {

using audit::Report;
using audit::Request;

std::optional<audit::Suggestion> suggestion_for(const Request& request, const Arguments& arguments) {
  if (!arguments.flag("--suggest")) return std::nullopt;
  if (request.gpus.empty() || !request.cuda) {
    throw Error(Failure::input, "--suggest needs the GPUs to serve and the toolkit's version",
                "add --gpus and --cuda, as in: cuship audit --suggest --gpus T4,A100,H100 --cuda 13.0");
  }
  return audit::suggest(request, !arguments.flag("--no-jit"));
}

void put_first(Report& report, Findings findings) {
  append(findings, report.findings);
  report.findings = std::move(findings);
}

/// What the planner would say of a variant with this list.
Findings check_against_toolkit(const Request& request) {
  config::Variant variant{.name = "--archs",
                          .uses_cuda = true,
                          .cuda = request.cuda,
                          .archs = request.archs,
                          .compress_mode = "default"};
  Findings findings = plan::pin_variant(variant).findings;
  if (cuda::find_toolkit_facts(request.cuda.value()) == nullptr) {
    findings = {
        {"toolkit-unknown", Severity::warning,
         "CUDA " + to_string(*request.cuda) +
             " is not in cuship's tables, so its targets are not checked and its drivers are estimates",
         "look up the driver in that toolkit's release notes"}};
  }
  return findings;
}

Report audit_given_list(const Arguments& arguments) {
  if (!arguments.flag("--cuda")) {
    throw Error(Failure::input, "what a list gives depends on the toolkit that compiles it",
                "add its version, such as --cuda 13.0");
  }
  Request request;
  Findings notes = read_audit_request(arguments, request);
  if (request.archs.empty() && arguments.flag("--compile-commands"))
    request.archs = archs_of_compile_commands(arguments, request.cuda);
  const auto suggestion = suggestion_for(request, arguments);
  if (request.archs.empty() && !suggestion) {
    throw Error(Failure::input, "there is no architecture list to audit",
                "add --archs LIST, or --suggest with --gpus");
  }
  if (request.archs.empty()) request.archs = suggestion->archs;
  Report report = audit::audit_list(request);
  report.suggestion = suggestion;
  append(notes, check_against_toolkit(request));
  put_first(report, std::move(notes));
  return report;
}

std::vector<Report> audit_given_paths(const Arguments& arguments) {
  Request request;
  const Findings notes = read_audit_request(arguments, request);
  const audit::LoadOptions load = read_load_options(arguments);
  const auto suggestion = suggestion_for(request, arguments);
  std::vector<Strings> releases(1);
  for (const std::string& path : arguments.values("PATH")) {
    if (arguments.flag("--each") && !releases.back().empty()) releases.emplace_back();
    releases.back().push_back(path);
  }
  std::vector<Report> reports;
  for (const Strings& names : releases) {
    std::vector<fs::path> paths;
    std::transform(names.begin(), names.end(), std::back_inserter(paths), to_path);
    request.name = names.size() > 3 ? count_of(names.size(), "path") : join(names, ", ");
    Report& report = reports.emplace_back(
        audit::audit_files(audit::scan(paths, read_scan_options(arguments)), request, load));
    report.suggestion = suggestion;
    put_first(report, notes);
  }
  return reports;
}

/// Configures the variant, if this machine can, for its gates and the list that it really compiles. Returns
/// what configuring found, or why the gates are not known.
Findings search_variant(release::Planner& planner, const config::Variant& variant, Request& request) {
  const auto not_searched = [&](Severity severity, const std::string& why) {
    return Findings{{"gates-not-searched", severity,
                     variant.name + ": gates were not looked for in the source, since " + why,
                     "name a build's compile_commands.json with --compile-commands; `build` always looks",
                     variant.place("cuda")}};
  };
  if (!variant.commands.empty()) return not_searched(Severity::note, "only a CMake build can be configured");
  if (const auto why = planner.why_not_here(variant, false))
    return not_searched(Severity::note, why->substr(0, why->find(';')));

  release::Outcome outcome;
  try {
    say("configuring " + variant.name + " to find its gates");
    outcome = release::audit_configured(planner.plan_to_build(variant), {});
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;
    outcome.findings = error.findings();
  }
  if (!outcome.audit)
    return not_searched(Severity::warning, outcome.findings.at(outcome.findings.size() - 1).message);

  request.archs = outcome.audit->archs;
  request.gates = {outcome.audit->gates, outcome.audit->gates_searched};
  for (const Finding& finding : outcome.audit->findings) {
    if (finding.rule == "gates-incomplete") request.gates.findings.push_back(finding);
    std::erase(outcome.findings, finding);  // The caller audits again, with the options.
  }
  return outcome.findings;
}

Report audit_variant(release::Planner& planner, const config::Variant& variant, const Arguments& arguments) {
  const plan::Pins pins = planner.plan(variant).pins;
  Request request = audit::request_for(variant, pins);
  if (!variant.uses_cuda) return audit::audit_list(request);
  Findings first = pins.findings;
  if (!pins.cuda) {
    // With no toolkit there is no list, so the promise is not shown to be kept.
    for (Finding& finding : first) finding.severity = Severity::error;
    return {.name = variant.name, .findings = first};
  }
  if (arguments.flag("--no-configure")) {
    first.push_back({"gates-not-searched", Severity::note,
                     variant.name + ": gates were not looked for in the source, as asked"});
  } else if (!arguments.flag("--compile-commands") && !has_errors(first)) {
    append(first, search_variant(planner, variant, request));
  }
  append(first, read_audit_request(arguments, request));
  Report report = audit::audit_list(request);
  if (!request.gpus.empty()) report.suggestion = suggestion_for(request, arguments);
  put_first(report, audit::apply_acceptances(first, variant.accept));
  return report;
}

std::vector<Report> audit_matrix(const Arguments& arguments) {
  const config::Matrix matrix = config::load_matrix(to_path(matrix_path(arguments)));
  release::Planner planner(matrix.project);
  std::vector<Report> reports;
  for (const config::Variant& variant :
       config::select_variants(matrix, listed_values(arguments, "--variant"))) {
    reports.push_back(audit_variant(planner, variant, arguments));
  }
  return reports;
}

/// Returns whether it went to standard output.
bool write_document(const std::string& file, const std::string& text) {
  if (file == "-") print(text);
  if (file != "-") write_file(to_path(file), text);
  return file == "-";
}

void show_reports(const std::vector<Report>& reports, AuditMode mode, const Arguments& arguments) {
  bool printed = arguments.flag("--json");
  if (const auto file = arguments.value("--html")) printed |= write_document(*file, audit::to_html(reports));
  if (const auto file = arguments.value("--markdown")) {
    Strings sections;
    for (const Report& report : reports) sections.push_back(audit::to_markdown(report));
    printed |= write_document(*file, join(sections, "\n"));
  }
  if (arguments.flag("--json")) {
    const bool several = mode == AuditMode::matrix || arguments.flag("--each");
    print(dump(several ? audit::matrix_json(reports) : audit::report_json(reports.front())));
  }
  for (const Report& report : reports) {
    if (!printed) print((&report == &reports.front() ? "" : "\n") + audit::to_plain_text(report));
    if (!printed && !report.findings.empty()) say("");
    say(report.findings);
  }
}

int run_audit(const Arguments& arguments) {
  const AuditMode mode = audit_mode(arguments);
  std::vector<Report> reports;
  if (mode == AuditMode::paths) reports = audit_given_paths(arguments);
  if (mode == AuditMode::list) reports = {audit_given_list(arguments)};
  if (mode == AuditMode::matrix) reports = audit_matrix(arguments);
  show_reports(reports, mode, arguments);
  const bool failed = std::any_of(reports.begin(), reports.end(),
                                  [](const Report& report) { return has_errors(report.findings); });
  return failed ? static_cast<int>(Failure::check) : 0;
}

}  // namespace

Subcommand audit_command() {
  return {"audit",
          "Show what code each GPU will run: from files, an architecture list, or the matrix",
          audit_options(),
          {"cuship audit dist/demo-1.0.0-linux-x64-cuda-13.0.tar.zst --gpus T4,A100,H100 --driver 580",
           "cuship audit --archs '75-virtual;86-real;120a-real' --cuda 13.0 --gates 800",
           "cuship audit --cuda 13.0 --compile-commands build/compile_commands.json --gpus H100",
           "cuship audit --suggest --gpus 'T4,A100,RTX 4090' --cuda 12.8 --driver 550",
           "cuship audit libkernels.so --gpus host",
           "cuship audit --each dist/*.tar.zst --html coverage.html", "cuship audit"},
          run_audit};
}

}  // namespace cuship::cli
