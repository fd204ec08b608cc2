#include "audit/acceptance.hpp"

#include "base/text.hpp"

namespace cuship::audit {
namespace {

/// Every rule whose findings a matrix can accept. No reason excuses the others, such as a file that was not
/// read or a list that cannot be compiled.
const Strings& acceptable_rules() {
  static const Strings rules = {
      // Coverage
      "gpu-uncovered", "ptx-driver", "compression-driver", "toolkit-driver", "gpu-unknown", "no-device-code",
      // Gates
      "gate-crossed", "feature-level", "gates-incomplete", "source-arch-unknown",
      // What was built
      "arch-missing", "arch-extra", "image-unknown", "debug-code", "pin-changed", "compression-changed",
      // Loading
      "missing-library", "unreachable-library", "usual-library", "not-a-library", "other-archive",
      "dangling-link", "zip-link", "bundled-driver", "absolute-runpath", "relative-runpath", "empty-runpath",
      "glibc-floor", "libstdcxx-floor", "missing-symbol-version", "wrong-cpu", "wrong-os",
      // Bundling and packing
      "not-redistributable", "inherited-rpath", "duplicate-files", "zip-library-link", "over-budget",
      "asset-too-large"};
  return rules;
}

bool covers(const config::Acceptance& acceptance, const Finding& finding) {
  if (acceptance.rule != finding.rule || !has(acceptable_rules(), finding.rule)) return false;
  if (!acceptance.gpus.empty() && !has(acceptance.gpus, finding.subject)) return false;
  return acceptance.file.empty() || matches_path_end(acceptance.file, finding.subject) ||
         matches_path_end(acceptance.file, finding.location.file);
}

}  // namespace

bool matches_path_end(std::string_view pattern, std::string_view path) {
  while (!path.empty()) {
    if (glob_match(pattern, path)) return true;
    const auto slash = path.find('/');
    path.remove_prefix(slash == std::string_view::npos ? path.size() : slash + 1);
  }
  return false;
}

const config::Acceptance* find_acceptance(const Finding& finding,
                                          const std::vector<config::Acceptance>& accept) {
  for (const config::Acceptance& acceptance : accept) {
    if (covers(acceptance, finding)) return &acceptance;
  }
  return nullptr;
}

Findings apply_acceptances(Findings findings, const std::vector<config::Acceptance>& accept) {
  for (Finding& finding : findings) {
    const config::Acceptance* acceptance = find_acceptance(finding, accept);
    if (acceptance == nullptr || finding.severity == Severity::note) continue;
    finding.severity = Severity::note;
    finding.message += " (accepted: " + acceptance->reason + ")";
  }
  return findings;
}

Findings check_acceptances(const std::vector<config::Acceptance>& accept) {
  Findings findings;
  for (const config::Acceptance& acceptance : accept) {
    if (has(acceptable_rules(), acceptance.rule)) continue;
    const auto guess = closest(acceptance.rule, acceptable_rules());
    findings.push_back(
        {"accept-unknown", Severity::warning, "'" + acceptance.rule + "' is not a rule that can be accepted",
         guess ? "did you mean '" + *guess + "'?" : "use the name in brackets after the finding",
         acceptance.location});
  }
  return findings;
}

}  // namespace cuship::audit
