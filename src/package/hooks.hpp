#pragma once

// `before-pack` and `after-pack`, which sign a release. A command that fails throws.

#include "package/pack.hpp"

namespace cuship::package {

/// The files and links in `stage`. A wheel that will be released is given as its members: WHEEL/MEMBER.
Members list_stage(const plan::Plan& plan, const fs::path& stage);
/// Those of the whole release, and then those of each part, under its artifact's name.
Members list_stages(const plan::Plan& plan);

bool are_the_same(const Members& left, const Members& right);

/// The hook may change the stage, or the wheels' files in $CUSHIP_WHEELS, which are then packed again. It
/// runs for the whole release, and then for each part.
void run_before_pack(const plan::Plan& plan, Log& log);

struct AfterPack {
  /// The files that the hook made beside the packed ones, such as signatures.
  std::vector<archive::Written> attachments;
  std::vector<const PackedFile*> refilled;  ///< Those whose members it changed, which the audit has not seen.
};

/// Brings `packed` up to date with what the hook did.
AfterPack run_after_pack(const plan::Plan& plan, std::vector<PackedFile>& packed, Log& log);

/// Makes the file's stage hold what the file holds now.
void restage(const plan::Plan& plan, const PackedFile& packed);

}  // namespace cuship::package
