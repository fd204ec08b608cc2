#include "exec/exec.hpp"

#include "cli/build_view.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cuda/arch_syntax.hpp"
#include "host/machine.hpp"
#include "release/outcome_json.hpp"

namespace cuship::cli {
namespace {

config::Variant variant_to_exec(const Arguments& arguments) {
  const auto name = arguments.value("--variant");
  const auto archs = arguments.value("--archs");
  if (name && archs) throw Error(Failure::input, "--variant and --archs both give a list", "leave one out");
  if (!name && arguments.flag("--matrix"))
    throw Error(Failure::input, "--matrix is only read for a variant", "name one with --variant");
  config::Variant variant{.name = "exec", .os = host::this_os(), .cpu = host::this_cpu()};
  if (name)
    variant = config::select_variants(config::load_matrix(to_path(matrix_path(arguments))), {*name}).front();
  if (archs) {
    variant.archs = cuda::parse_arch_list(*archs, {}, cuda::ShortForms::as_cmake);
    if (variant.archs.empty()) throw bad_value("--archs", *archs, "a list such as '80;90'");
    variant.force_archs = true;
  }
  if (const auto jobs = job_count(arguments)) variant.jobs = jobs;
  if (arguments.flag("--no-cache")) variant.cache = false;
  if (arguments.flag("--no-fingerprint")) variant.fingerprint = false;
  return variant;
}

Json report_of(const exec::ExecOutcome& outcome) {
  Json report = {{"schema", 1}, {"exit_status", outcome.ending.exit_code}, {"jobs", outcome.jobs}};
  report.update(release::cache_use_json(outcome.cache));
  report["findings"] = findings_json(outcome.findings);
  return report;
}

int run_exec(const Arguments& arguments) {
  const auto report = output_file(arguments, "--report");
  const auto trace = output_file(arguments, "--trace");
  const exec::ExecOutcome outcome = exec::run_command(variant_to_exec(arguments), arguments.values("COMMAND"),
                                                      job_count(arguments).has_value());
  survive_broken_pipes();
  if (const auto rows = cache_rows(outcome.cache, outcome.cache_plan, true);
      !rows.empty() || !outcome.findings.empty()) {
    say(outcome.findings);
    if (!rows.empty()) say("cuship:\n  " + std::string(trim(columns(rows, "  "))));
  }
  if (report) write_named_file(*report, dump(report_of(outcome)));
  if (trace) write_named_file(*trace, monitor::chrome_trace({outcome.timeline}));
  if (outcome.ending.signal != 0) exit_like_child(outcome.ending);  // A shell stops its loop only for that.
  return outcome.ending.exit_code;
}

}  // namespace

Subcommand exec_command() {
  return {"exec",
          "Run your own build in place, with cuship's compiler cache",
          {{"COMMAND", "WORD", "The build's command, after --", true, true},
           {"--variant", "NAME", "Compile with this variant's toolkit, list and flags"},
           matrix_option(),
           {"--archs", "LIST", "Compile for this list, in place of the build's own"},
           {"--report", "FILE", "Write what was compiled, and why, as JSON"},
           trace_option(),
           jobs_option(),
           no_cache_option(),
           {"--no-fingerprint", "", "Reuse kernels only where a file's text is the same"}},
          {"cuship exec -- make", "cuship exec --report cache.json -- cmake --build build",
           "cuship exec --archs '80;90' -- pip wheel ."},
          run_exec};
}

}  // namespace cuship::cli
