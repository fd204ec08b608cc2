#include "cli/audit_matrix.hpp"

#include "base/error.hpp"
#include "checks/audit_request.hpp"
#include "cli/audit_options.hpp"
#include "cli/audit_sources.hpp"
#include "cli/console.hpp"
#include "readiness/readiness.hpp"
#include "trial/configure_only.hpp"

namespace cuship::cli {
namespace {

class VariantAudit {
 public:
  VariantAudit(probe::Prober& prober, const config::Variant& variant, const Arguments& arguments)
      : prober_(prober),
        variant_(variant),
        arguments_(arguments),
        pins_(probe::quick_plan(prober, variant).pins),
        request_(checks::request_for(variant, pins_)),
        findings_(pins_.findings) {}

  audit::Report run() {
    if (!variant_.uses_cuda) return audit::audit_list(request_);
    if (!pins_.cuda) {
      // With no toolkit there is no list, so the promise is not shown to be kept.
      for (Finding& finding : findings_) finding.set_severity(Severity::error);
      return {.name = variant_.name, .findings = findings_};
    }
    append(findings_, read_audit_request(arguments_, request_));
    if (arguments_.flag("--compile-commands")) {
      sources_ = read_compile_commands_option(arguments_, request_, true);
      if (sources_.has_other_lists)
        unchecked_reason_ = "--compile-commands was given, and those have another list";
    } else if (arguments_.flag("--no-configure")) {
      unchecked_reason_ = "--no-configure was given";
      findings_.push_back({Rule("gates-not-searched", Severity::note),
                           variant_.name + ": gates were not looked for in the source, as asked"});
    } else if (!has_errors(findings_)) {
      configure();
    }
    audit::Report report = audit::audit_list(request_);
    report.unchecked_reason = unchecked_reason_;
    for (audit::Verdict& row : report.gpus) {
      if (configure_failed_ && row.runs()) row.status = audit::Status::unknown;
    }
    if (!request_.gpus.empty()) report.suggestion = suggestion();
    append(findings_, sources_.findings);
    put_first(report, findings_, request_);
    return report;
  }

 private:
  void not_configured(Severity severity, const std::string& why) {
    unchecked_reason_ = severity == Severity::note ? why : "configuring it failed";
    configure_failed_ = severity != Severity::note;
    findings_.push_back({Rule("gates-not-searched", severity),
                         variant_.name + ": gates were not looked for in the source, since " + why,
                         "name a build's compile_commands.json with --compile-commands; `build` always looks",
                         variant_.place("cuda")});
  }

  /// Configures the variant, if this machine can, for its gates and the lists that it really compiles.
  void configure() {
    if (variant_.build_kind() == config::BuildKind::command)
      return not_configured(Severity::note, "only a CMake build can be configured");
    if (const auto why = readiness::why_not_here(prober_, variant_))
      return not_configured(Severity::note, why->reason);
    try {
      say("configuring " + variant_.name + " to find its gates");
      trial::Configured configured = trial::configure_only(
          readiness::plan_to_build(prober_, variant_, {.for_audit = true}), request_.gpus);
      request_.unbuildable = audit::rewritten_archs(request_.archs, configured.archs);
      request_.archs = configured.archs;
      audit::Gates& gates = configured.sources.gates;
      gates.list.insert(gates.list.end(), request_.gates.list.begin(), request_.gates.list.end());
      request_.gates = std::move(gates);
      sources_ = {std::move(configured.sources.files), std::move(configured.comparison), configured.findings};
      audit::add_other_lists(request_, sources_.files, false);
      is_configured_ = true;
    } catch (const Error& error) {
      if (error.failure() == Failure::interrupted) throw;
      not_configured(Severity::error, error.findings().back().message);
    }
  }

  /// Only the project can say what it makes of a list, so it is configured with each one that is suggested.
  std::optional<audit::Suggestion> suggestion() {
    for (int round = 0;; ++round) {
      std::optional<audit::Suggestion> suggested = suggestion_for(request_, sources_, arguments_);
      if (!suggested || !is_configured_ || round == 3) return suggested;
      const std::size_t known = request_.unbuildable.size();
      learn_rewrites(suggested->archs);
      if (suggested->native_archs != suggested->archs) learn_rewrites(suggested->native_archs);
      if (request_.unbuildable.size() == known) return suggested;
    }
  }

  void learn_rewrites(const cuda::ArchList& list) {
    if (list.empty() || list == request_.archs) return;
    config::Variant trial = variant_;
    trial.profile.reset();
    trial.archs = list;
    const cuda::ArchList compiled =
        trial::configure_only(readiness::plan_to_build(prober_, trial, {.for_audit = true}), {}).archs;
    for (const cuda::Arch arch : audit::rewritten_archs(list, compiled)) request_.unbuildable.push_back(arch);
  }

  probe::Prober& prober_;
  const config::Variant& variant_;
  const Arguments& arguments_;
  const plan::Pins pins_;
  audit::Request request_;
  Findings findings_;
  AuditedSources sources_;
  std::string unchecked_reason_;
  bool is_configured_ = false;
  bool configure_failed_ = false;
};

}  // namespace

std::vector<audit::Report> audit_matrix(const Arguments& arguments) {
  const config::Matrix matrix = config::load_matrix(to_path(matrix_path(arguments)));
  probe::Prober prober(matrix.project);
  std::vector<audit::Report> reports;
  for (const config::Variant& variant :
       config::select_variants(matrix, listed_values(arguments, "--variant")))
    reports.push_back(VariantAudit(prober, variant, arguments).run());
  return reports;
}

}  // namespace cuship::cli
