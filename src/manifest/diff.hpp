#pragma once

// What changed between two releases. docs/rules.md lists the rules.

#include <optional>
#include <string>
#include <vector>

#include "base/finding.hpp"
#include "manifest/diff_snapshot.hpp"

namespace cuship::manifest {

struct DiffOptions {
  std::vector<int> gpus;  ///< Empty: all that either side knows.
  /// A floor may rise as far as these without an error.
  std::optional<int> driver;
  std::optional<Version> glibc;
};

struct GpuChange {
  enum class Kind { gained, lost, to_jit, to_native, changed };

  int gpu = 0;
  Kind kind = Kind::changed;
  GpuSupport before;
  GpuSupport after;
};

/// "gained", "lost", "to-jit", "to-native" or "changed"
std::string_view to_string(GpuChange::Kind kind);

struct Diff {
  Snapshot before;
  Snapshot after;
  std::vector<GpuChange> gpus;  ///< Only those that differ.
  /// The driver that the code needs on every compared GPU on which that side runs. 0: none, or not known.
  int driver_before = 0;
  int driver_after = 0;
  std::vector<AmountChange> files;   ///< Only those that differ, largest change first.
  std::vector<AmountChange> images;  ///< All of them.
  std::vector<AmountChange> phases;  ///< Empty unless both sides have times.
  Findings findings;                 ///< An error for each GPU lost and each floor that rose.
};

Diff compare(Snapshot before, Snapshot after, const DiffOptions& options = {});
/// Takes the two snapshots and compares them.
Diff diff_releases(const fs::path& before, const fs::path& after, const DiffOptions& options = {});

}  // namespace cuship::manifest
