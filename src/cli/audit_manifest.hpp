#pragma once

// An audit of cuship's own release takes from its manifest what only the build could know.

#include "cli/command.hpp"
#include "manifest/manifest.hpp"

namespace cuship::cli {

/// The manifest beside `paths` that lists them all with the hashes that they have, if one of them is its main
/// archive or a wheel.
std::optional<manifest::Manifest> manifest_beside(const std::vector<fs::path>& paths);

/// Adds the origins of the modules, the gates, and the release's companion archive. If `paths` are a part of
/// the release, narrows the request to its GPUs. Throws an input error if they mix the whole and parts.
void add_from_manifest(const manifest::Manifest& manifest, const std::vector<fs::path>& paths,
                       const Arguments& arguments, audit::Request& request, audit::LoaderOptions& load);

}  // namespace cuship::cli
