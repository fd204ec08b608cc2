#include "base/error.hpp"

#include <utility>
#include "base/system.hpp"
#include "base/text.hpp"

namespace cuship {
namespace {

std::string describe_all(const Findings& findings) {
  std::string text;
  for (const Finding& finding : findings) text += (text.empty() ? "" : "\n") + to_string(finding);
  return text;
}

/// Any tool at any step may meet a full disk, and then the usual fix for that step is beside the point.
Findings& with_advice_on_full_disk(Findings& findings) {
  constexpr const char* on_a_runner =
      "the disk is full: free some of it in the variant's `steps`, give each torch or Python a job of its "
      "own with `axes`, or name a larger `runner`";
  constexpr const char* elsewhere =
      "the disk is full: free some of it, as `cuship cache clear` does, or name a folder on a larger one "
      "with CUSHIP_CACHE_DIR or --out";
  for (Finding& finding : findings) {
    const std::string message = finding.severity == Severity::error ? lower(finding.message) : "";
    for (const char* words :
         {"no space left on device", "disk quota exceeded", "not enough space on the disk"}) {
      if (contains(message, words)) finding.fix = get_env("GITHUB_ACTIONS") ? on_a_runner : elsewhere;
    }
  }
  return findings;
}

}  // namespace

Error::Error(Failure failure, std::string message, std::string hint, Location location)
    : Error(failure, Findings{{"", std::move(message), std::move(hint), std::move(location)}}) {}

Error::Error(Failure failure, Findings findings)
    : std::runtime_error(describe_all(with_advice_on_full_disk(findings))),
      failure_(failure),
      findings_(std::move(findings)) {}

std::string message_of(const std::exception& problem) {
  const auto* error = dynamic_cast<const Error*>(&problem);
  return error != nullptr && error->findings().front().location.file.empty()
             ? error->findings().front().message
             : problem.what();
}

}  // namespace cuship
