#include "cli/audit_manifest.hpp"
#include "cli/audit_options.hpp"
#include "cli/console.hpp"
#include "size/report.hpp"

namespace cuship::cli {
namespace {

int run_size(const Arguments& arguments) {
  const auto page = arguments.value("--html");
  if (page == "-" && arguments.flag("--json"))
    throw Error(Failure::input, "only one report can go to standard output", "give the page a file name");
  const audit::ScanOptions limits = read_scan_options(arguments);
  audit::Gates gates;
  read_gates(arguments, gates);
  const auto survey_of = [&](const Strings& names, audit::Gates& known) {
    recover_releases(names);
    std::vector<fs::path> paths;
    std::ranges::transform(names, std::back_inserter(paths), to_path);
    const auto manifest = manifest_beside(paths);
    if (!manifest) return size::survey_of(paths, limits);
    std::ranges::move(manifest->compiles.gates.all(), std::back_inserter(known.list));
    std::ranges::transform(manifest->variant.gates, std::back_inserter(known.list), audit::threshold_gate);
    return size::survey_of(paths, limits, manifest->compiles.provenance.origins);
  };
  const size::Survey survey = survey_of(arguments.values("PATH"), gates);
  size::Report report{survey, size::twins_in(survey, gates.list)};
  report.savings = size::savings_in(survey, report.twins);
  if (const auto old = arguments.value("--against")) {
    audit::Gates old_gates;
    report.growth = size::growth_since(survey_of({*old}, old_gates), survey);
  }

  if (page && write_document(*page, size::to_html(report))) return 0;
  print(arguments.flag("--json") ? dump(size::report_json(report))
                                 : size::to_plain_text(report, arguments.flag("--verbose")));
  return 0;
}

}  // namespace

Subcommand size_command() {
  return {.name = "size",
          .summary = "Show what fills binaries, archives or wheels, and what could go",
          .options = {{.names = "PATH",
                       .value = "PATH",
                       .help = "Binaries, folders or archives, which are taken together",
                       .repeats = true,
                       .required = true},
                      {"--against", "OLD", "Show what has grown since this release"},
                      gates_option(),
                      max_unpacked_option(),
                      max_entries_option(),
                      {"--html", "FILE",
                       "Also write a self-contained page with a treemap; - for standard output"},
                      {"-v,--verbose", "", "Show every file, source file and kernel"},
                      json_option()},
          .examples = {"cuship size dist/demo-1.1.0-linux-x64-cuda-13.0.tar.zst",
                       "cuship size libkernels.so --html size.html",
                       "cuship size engine-1.1.whl --against engine-1.0.whl"},
          .run = run_size};
}

}  // namespace cuship::cli
