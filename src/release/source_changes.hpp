#pragma once

// A release is of the commit that it names only if no file that it was made from differed from that commit,
// at any time while the build could read it.

#include "build/build_inputs.hpp"

namespace cuship::release {

/// Outside git it finds nothing.
class SourceChanges {
 public:
  /// Notes what differs now. Untracked files in `own_folders` are cuship's.
  SourceChanges(const plan::Plan& plan, std::vector<fs::path> own_folders);

  /// Notes what differs now, as after the source has been copied.
  void look_again();
  void compile_begins() const;
  /// Notes the files that were edited while the build read them, and those that it used although git lacks
  /// them. Returns source-changed for each that a compile saw in another state than its last.
  Findings build_has_ended(const build::Inputs& inputs, const std::vector<fs::path>& stale_files);

  /// Relative to the repository.
  Strings names() const { return {names_.begin(), names_.end()}; }

 private:
  Findings note_rewritten(const build::Inputs& read);
  fs::path start_of_compile() const { return plan_.workspace.root / "compile-began"; }

  const plan::Plan& plan_;
  const std::optional<fs::path>& repository_;
  std::vector<fs::path> own_folders_;
  std::set<std::string> names_;
};

}  // namespace cuship::release
