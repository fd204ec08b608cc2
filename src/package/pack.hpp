#pragma once

// From stages to files that have been read back. They stay in the workspace until every check has passed.

#include <vector>

#include "archive/extract.hpp"
#include "archive/writer.hpp"
#include "audit/audit.hpp"
#include "base/log.hpp"
#include "plan/plan.hpp"

namespace cuship::package {

using Members = std::vector<archive::HashedEntry>;

class WheelBuilds;

/// An archive, a wheel or an sdist.
struct PackedFile {
  const plan::Artifact* artifact = nullptr;
  archive::Written file;
  Members members;                           ///< Its files and links, as it names them.
  std::string packed_sha256;                 ///< Set if `after-pack` has changed it: what it had before.
  std::vector<const host::Python*> pythons;  ///< For a wheel, those of the plan's that it was built for.
  std::string torch;                         ///< For a wheel, the version that it was built against, if any.
};

/// Packs each artifact that has a stage.
std::vector<PackedFile> pack_artifacts(const plan::Plan& plan, const WheelBuilds& builds, Log& log);

/// Holds the files to their size limits. `audit` is the report on the stages, with which an error can say
/// what takes the room, and `request` has the gates that its advice must respect.
Findings check_sizes(const plan::Plan& plan, const std::vector<PackedFile>& packed,
                     const audit::Report& audit, const audit::Request& request);

/// The files and links among `entries`, under `prefix`.
Members hashed_members(const plan::Plan& plan, const archive::Entries& entries,
                       const std::string& prefix = {});
/// Those of an archive.
Members members_of(const fs::path& file);

archive::Written describe_file(const fs::path& file);

/// Where only wheels are released, takes every other file out of the stage of `lead`, so that the audit sees
/// just what ships.
void keep_only_wheels(const plan::Plan& plan, const plan::Artifact& lead, Log& log);

}  // namespace cuship::package
