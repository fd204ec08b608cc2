#pragma once

#include "base/json.hpp"
#include "support/support.hpp"

namespace cuship::test {

/// The kernels of tests are too small for a fingerprint to pay, so cuship takes none without this.
inline const Environment every_fingerprint = {{"CUSHIP_FINGERPRINT_ALWAYS", "1"}};

/// What `cuship exec` did.
struct Executed {
  int status = 0;
  std::string output;
  std::string messages;
  Json report;

  int count(const char* cache, const char* what) const { return report.at(cache).at(what); }
  /// "2 reused, 1 compiled"
  std::string kernels() const;
  /// "FILE: WHY" for each file that was compiled.
  Strings recompiled() const;
  Strings rules() const;
};

/// Runs the shell's `line` under `cuship exec`, in `folder` of the scratch folder.
Executed exec(const Scratch& scratch, const std::string& line, const Strings& options = {},
              const Environment& env = {}, const std::string& folder = ".");
/// The same, but throws with all that it printed if it fails.
Executed must_exec(const Scratch& scratch, const std::string& line, const Strings& options = {},
                   const Environment& env = {}, const std::string& folder = ".");

/// Makes cuda/bin/nvcc in the scratch folder: the real nvcc, whose cicc has the shell's `before` and `after`
/// around it.
void write_nvcc_with_watched_cicc(const Scratch& scratch, const std::string& before,
                                  const std::string& after);

/// The images that `cuship audit` finds in `file`, as in "sm_86 compute_86".
std::string images_in(const Scratch& scratch, const std::string& file);

/// The nvcc of "12.4" or of "13".
std::string nvcc_of(const std::string& version);

}  // namespace cuship::test
