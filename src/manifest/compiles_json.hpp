#pragma once

#include "manifest/manifest.hpp"

namespace cuship::manifest {

/// The manifest's `compiles`.
Json compiles_json(const Compiles& compiles);
/// Throws an input error or a Json::exception.
Compiles read_compiles(const Json& json);

}  // namespace cuship::manifest
