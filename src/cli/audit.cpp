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
#include "host/toolkit.hpp"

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

Report audit_given_paths(const Arguments& arguments) {
  Request request{join(arguments.values("PATH"), ", ")};
  Findings notes = read_audit_request(arguments, request);
  const audit::LoadOptions load = read_load_options(arguments);
  const auto suggestion = suggestion_for(request, arguments);
  std::vector<fs::path> paths;
  for (const std::string& path : arguments.values("PATH")) paths.push_back(to_path(path));
  Report report = audit::audit_files(audit::scan(paths, read_scan_options(arguments)), request, load);
  report.suggestion = suggestion;
  append(notes, request.gates.findings);
  put_first(report, std::move(notes));
  return report;
}

Report audit_variant(const config::Matrix& matrix, const config::Variant& variant,
                     const host::ToolkitSearch& toolkits, const Arguments& arguments) {
  const host::Toolkit* toolkit = variant.uses_cuda ? host::select_toolkit(toolkits, variant.cuda) : nullptr;
  const plan::Pins pins =
      plan::pin_variant(variant, toolkit != nullptr ? std::optional(toolkit->version) : std::nullopt);
  if (!variant.uses_cuda) return audit::audit_list(audit::request_for(variant, pins));
  if (!pins.cuda) {
    throw Error(Failure::input, variant.name + " takes the toolkit that is found, and there is none",
                "install one, or choose other variants with --variant", variant.place("cuda"));
  }
  (void)matrix;
  Request request = audit::request_for(variant, pins);
  Findings first = read_audit_request(arguments, request);
  Report report = audit::audit_list(request);
  if (!request.gpus.empty()) report.suggestion = suggestion_for(request, arguments);
  append(first, audit::apply_acceptances(pins.findings, variant.accept));
  put_first(report, std::move(first));
  return report;
}

std::vector<Report> audit_matrix(const Arguments& arguments) {
  const config::Matrix matrix = config::load_matrix(to_path(matrix_path(arguments)));
  const host::ToolkitSearch toolkits = host::find_toolkits();
  std::vector<Report> reports;
  for (const config::Variant& variant :
       config::select_variants(matrix, listed_values(arguments, "--variant"))) {
    reports.push_back(audit_variant(matrix, variant, toolkits, arguments));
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
  if (arguments.flag("--json"))
    print(
        dump(mode == AuditMode::matrix ? audit::matrix_json(reports) : audit::report_json(reports.front())));
  for (const Report& report : reports) {
    if (!printed) print((&report == &reports.front() ? "" : "\n") + audit::to_plain_text(report));
    if (!printed && !report.findings.empty()) say("");
    say(report.findings);
  }
}

int run_audit(const Arguments& arguments) {
  const AuditMode mode = audit_mode(arguments);
  const std::vector<Report> reports =
      mode == AuditMode::matrix
          ? audit_matrix(arguments)
          : std::vector{mode == AuditMode::list ? audit_given_list(arguments) : audit_given_paths(arguments)};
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
           "cuship audit libkernels.so --gpus host", "cuship audit --html coverage.html"},
          run_audit};
}

}  // namespace cuship::cli
