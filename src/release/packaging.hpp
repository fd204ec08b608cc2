#pragma once

// The phases from a finished compile to files that are fit to release.

#include "audit/audit.hpp"
#include "package/bundle.hpp"
#include "package/pack.hpp"
#include "package/wheel_builds.hpp"
#include "release/outcome.hpp"
#include "release/sequence.hpp"

namespace cuship::release {

struct Packaged {
  std::vector<package::PackedFile> files;
  std::vector<archive::Written> attachments;
  package::Bundle bundle;
  std::vector<manifest::Part> parts;
  package::Members unsigned_files;  ///< The stage before `before-pack`, if that changed it.
  /// Staged files that an earlier build seems to have left in the source.
  std::vector<fs::path> stale_files;
};

/// Stages, bundles, splits, audits, packs and smoke-tests the release, with the user's hooks. The audit's
/// report goes to `outcome` before it is checked, and so does the list of staged files, if `options` ask for
/// it.
Packaged package_release(const plan::Plan& plan, const BuildOptions& options, package::WheelBuilds& wheels,
                         audit::Request& request, Outcome& outcome, Log& log);

}  // namespace cuship::release
