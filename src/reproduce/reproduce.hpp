#pragma once

// Builds a recorded release again, in a temporary clone and without the compiler cache.

#include <optional>

#include "base/log.hpp"
#include "manifest/manifest.hpp"
#include "probe/prober.hpp"

namespace cuship::reproduce {

struct ReproduceOptions {
  /// The checkout. Default: the one around the current folder, the manifest or the recorded source folder.
  std::optional<fs::path> source;
  std::optional<fs::path> out;  ///< Where to keep the rebuilt files.
  std::optional<int> jobs;
  std::function<void(std::string_view)> install_toolkit;  ///< If set, a missing toolkit is installed.
};

class Reproduction {
 public:
  /// Reads the manifest and gets the source. Runs nothing that the manifest names.
  Reproduction(fs::path manifest_file, ReproduceOptions options);

  /// What would run. Needs no toolkit, and starts no program that the manifest chooses.
  plan::Plan plan() const;

  /// How this machine and checkout differ from the record: warnings.
  Findings differences(const plan::Plan& plan, probe::Depth depth = probe::Depth::inert) const;

  /// Builds, and returns an error for each archive and file that came out differently. Throws if the build
  /// fails.
  Findings run(const Observer& observer) const;

 private:
  void get_source();
  plan::Plan make_plan(bool to_build) const;

  fs::path file_;
  manifest::Manifest manifest_;
  ReproduceOptions options_;
  TempFolder folder_;
  config::Project project_;
  Findings source_findings_;
};

}  // namespace cuship::reproduce
