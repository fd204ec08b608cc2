#pragma once

// `--only-missing`: the wheels that the output folder has stay, and a build adds the others to their release.

#include "manifest/manifest.hpp"
#include "plan/plan.hpp"

namespace cuship::release {

struct KeptWheels {
  manifest::Manifest manifest;  ///< The earlier release's, with only the files that stay.
  config::Variant whole;        ///< The variant of the whole release, resolved as a manifest has it.

  /// Those of the whole release, or of one part, in the folder `out`.
  std::vector<fs::path> wheels(const fs::path& out, const std::string& part) const;
};

struct MissingWork {
  std::optional<config::Variant> variant;  ///< What is left to build. Unset: the release is complete.
  std::optional<KeptWheels> kept;          ///< Unset: it is all built.
};

/// Compares `variant`, whose plan is `plan`, with its release in the output folder. Throws an input error if
/// that is of another commit, or has other settings than its Pythons and torches.
MissingWork find_missing_work(const config::Variant& variant, const plan::Plan& plan);

/// Adds what the earlier build saw of its compiles, so that the audit can judge its wheels too.
void add_kept_compiles(const KeptWheels& kept, audit::Provenance& provenance, audit::Gates& gates);

/// Makes `manifest` that of the whole release.
void add_kept_files(const KeptWheels& kept, manifest::Manifest& manifest);

}  // namespace cuship::release
