#pragma once

// What earlier builds have left in the cache folder. Measurements only tune a build, so a damaged file counts
// as none.

#include "base/files.hpp"
#include "plan/compile_plan.hpp"

namespace cuship::probe {

plan::Measurements load_measurements(const fs::path& cache_folder, const std::string& project,
                                     const std::string& variant);
/// A file of that name which holds anything else is left alone. That, and a failure, is a warning.
Findings save_measurements(const plan::CompilePlan& plan, const plan::Measurements& measurements);

/// What the size of the compiler cache is chosen by. Throws an input error if CUSHIP_CACHE_SIZE is no size.
plan::CacheFacts cache_facts(const fs::path& cache_folder);

/// Whether a build here was killed. What it started may live on, and write here at any time.
bool is_abandoned(const plan::Workspace& workspace);

/// Whether `path` was last written longer ago than plan::unused_lifetime.
bool is_expired(const fs::path& path);

}  // namespace cuship::probe
