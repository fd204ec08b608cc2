#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/matrix.hpp"
#include "plan/step.hpp"

namespace cuship::plan {

/// The release again, with only the device code of some GPUs.
struct Part {
  std::string name;  ///< Empty for the whole release.
  std::vector<int> gpus;

  bool operator==(const Part&) const = default;
};

/// One thing that a build produces: a folder that is filled, and the files that it is packed into.
struct Artifact {
  enum class Kind {
    archive,  ///< The release itself.
    runtime,  ///< CUDA libraries that unpack over the archive. It is left out if the archive needs none.
    extra,    ///< Files that leave the archive's stage, and unpack over it.
    wheels,   ///< The wheels in the archive's stage. They name themselves, so their one file is a pattern.
    sdist,    ///< The source distribution, which names itself too.
    shard,    ///< Cache entries for the job that makes the release.
  };

  std::string name;  ///< Its files' name, less the extension.
  Kind kind = Kind::archive;
  fs::path stage;

  // What fills the stage, in this order.
  std::vector<Step> install;
  std::vector<config::StagePattern> stage_patterns;
  /// The CUDA libraries that the binaries in that stage need are copied here.
  std::optional<fs::path> bundles_for;
  Strings takes;  ///< Patterns for what moves here from the archive's stage, after `before-pack`.
  bool debug_symbols = false;  ///< Those of that stage's binaries move here too.
  std::string extra_name;      ///< As the matrix's `archives` calls it.

  /// The stage of a part is filled from the whole's. The runtime and the extra archives serve every part.
  Part part;
  /// The user's commands. Only the first artifact of the whole, and of each part, has any.
  std::vector<Step> hooks;
  std::vector<fs::path> files;  ///< In the output folder, one for each format.

  bool is_part() const { return !part.name.empty(); }
  bool is_shared() const { return kind == Kind::runtime || kind == Kind::extra; }
  std::vector<Step> hooks_named(std::string_view step_name) const;
};

std::string_view to_string(Artifact::Kind kind);

}  // namespace cuship::plan
