#pragma once

// The source distribution.

#include <set>

#include "package/pack.hpp"

namespace cuship::package {

/// Takes the one sdist that the backend has written, and packs it again in its artifact's stage: under the
/// name that PyPI wants, and with none of this machine's times and owners.
void stage_sdist(const plan::Plan& plan);

/// That file. Throws an input error unless the stage has exactly one.
fs::path staged_sdist(const plan::Artifact& artifact);

/// sdist-incomplete, for the project's files that the compiles read and `sdist` lacks. `inputs` are those
/// files, by their paths in the project's folder.
Findings check_sdist_is_whole(const plan::Plan& plan, const PackedFile& sdist,
                              const std::set<std::string>& inputs);

}  // namespace cuship::package
