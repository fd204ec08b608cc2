#include "audit/audit.hpp"

#include "audit/code.hpp"
#include "audit/render/render.hpp"
#include "audit/render/report_json.hpp"
#include "base/error.hpp"
#include "cli/audit_manifest.hpp"
#include "cli/audit_matrix.hpp"
#include "cli/audit_options.hpp"
#include "cli/audit_promise.hpp"
#include "cli/audit_sources.hpp"
#include "cli/console.hpp"
#include "cuda/gpus.hpp"
#include "cuda/toolkits.hpp"
#include "plan/pins.hpp"

namespace cuship::cli {
namespace {

using audit::Report;
using audit::Request;

/// The findings that the planner would have for a variant with this list and toolkit.
Findings check_against_toolkit(const Request& request) {
  config::Variant variant{.name = "--archs",
                          .uses_cuda = true,
                          .cuda = request.cuda,
                          .archs = request.archs,
                          .compress_mode = "default"};
  Findings findings = plan::pin_variant(variant).findings;
  if (cuda::find_toolkit_facts(request.cuda.value()) == nullptr) {
    findings = {
        {Rule("toolkit-unknown", Severity::warning),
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
  if (arguments.flag("--profile")) {
    const config::Profile::Pin pin = read_profile_pin(arguments, request.cuda);
    if (request.gpus.empty()) request.gpus = cuda::resolve_gpus(pin.gpus);
    if (request.archs.empty() && !arguments.flag("--compile-commands")) request.archs = pin.archs;
  }
  const AuditedSources sources = read_compile_commands_option(arguments, request, true);
  append(notes, sources.findings);
  const auto suggestion = suggestion_for(request, sources, arguments);
  if (request.archs.empty() && !suggestion) {
    throw Error(Failure::input, "there is no architecture list to audit",
                "add --archs LIST, or --suggest with --gpus");
  }
  if (request.archs.empty()) request.archs = suggestion->archs;
  Report report = audit::audit_list(request);
  report.suggestion = suggestion;
  append(notes, check_against_toolkit(request));
  put_first(report, notes, request);
  return report;
}

/// The newest toolkit that the files show, or if possible that the project's own do.
std::optional<Version> toolkit_of(const audit::Inventory& inventory) {
  std::optional<Version> own;
  std::optional<Version> vendors;
  for (const audit::InventoryFile& file : inventory.files) {
    if (!file.binary) continue;
    std::optional<Version>& newest = file.binary->nvidia ? vendors : own;
    newest = std::max(newest, audit::toolkit_of(*file.binary));
  }
  return own ? own : vendors;
}

Report audit_release(const Strings& names, const Arguments& arguments) {
  std::vector<fs::path> paths;
  std::transform(names.begin(), names.end(), std::back_inserter(paths), to_path);
  const std::optional<manifest::Manifest> manifest = manifest_beside(paths);
  std::optional<config::Variant> variant = read_variant_option(arguments);
  if (!variant && manifest) variant = manifest->variant;
  audit::ScanOptions scan = read_scan_options(arguments);
  scan.count_kernels = scan.count_kernels || variant.has_value();
  scan.marks = manifest || arguments.flag("--compile-commands");
  const audit::Inventory inventory = audit::scan(paths, scan);
  Request request;
  audit::LoaderOptions load;
  if (variant) take_promise_of(*variant, toolkit_of(inventory), request, load);
  if (manifest) add_from_manifest(*manifest, paths, arguments, request, load);
  if (arguments.flag("--profile")) request.gpus.clear();
  request.name.clear();
  Findings notes = read_audit_request(arguments, request);
  read_loader_options(arguments, load);
  if (arguments.flag("--profile") && request.gpus.empty())
    request.gpus = cuda::resolve_gpus(
        read_profile_pin(arguments, request.cuda ? request.cuda : toolkit_of(inventory)).gpus);
  const AuditedSources sources = read_compile_commands_option(arguments, request, false);
  append(notes, sources.findings);
  request.name = names.size() > 3 ? count_of(names.size(), "path") : join(names, ", ");
  Report report = audit::audit_files(inventory, request, load);
  report.suggestion = suggestion_for(request, sources, arguments);
  put_first(report, notes, request);
  return report;
}

std::vector<Report> audit_given_paths(const Arguments& arguments) {
  recover_releases(arguments.values("PATH"));
  if (!arguments.flag("--each")) return {audit_release(arguments.values("PATH"), arguments)};
  std::vector<Report> reports;
  for (const std::string& path : arguments.values("PATH"))
    reports.push_back(audit_release({path}, arguments));
  return reports;
}

void show_reports(const std::vector<Report>& whole, AuditMode mode, const Arguments& arguments) {
  std::vector<Report> reports = whole;
  if (!arguments.flag("--verbose")) std::ranges::transform(whole, reports.begin(), audit::abridged);
  bool printed = arguments.flag("--json");
  if (const auto file = arguments.value("--html")) printed |= write_document(*file, audit::to_html(reports));
  if (const auto file = arguments.value("--markdown")) {
    Strings sections;
    for (const Report& report : reports) sections.push_back(audit::to_markdown(report));
    printed |= write_document(*file, join(sections, "\n"));
  }
  if (arguments.flag("--json")) {
    const bool several = mode == AuditMode::matrix || arguments.flag("--each");
    print(dump(several ? audit::matrix_json(whole) : audit::report_json(whole.front())));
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
  for (Report& report : reports) {
    if (arguments.flag("--strict")) append(report.findings, warnings_as_error(report.findings));
  }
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
           "cuship audit engine.whl --variant linux-x64-cuda-13.0 --strict",
           "cuship audit --each dist/*.tar.zst --html coverage.html", "cuship audit"},
          run_audit};
}

}  // namespace cuship::cli
