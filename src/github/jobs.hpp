#pragma once

// What each variant's job is called, where it runs, and what it needs.

#include <string>
#include <vector>

#include "base/finding.hpp"
#include "base/system.hpp"
#include "config/matrix.hpp"

namespace cuship::github {

// The fixed jobs. Each name has a space, so that no variant can be called the same.
inline constexpr const char* gate_check = "all builds";
inline constexpr const char* drift_check = "workflow is current";
inline constexpr const char* publish_check = "publish release";

/// The variant's name, unless it keeps a legacy one. Nothing else about the variant changes it.
std::string check_name(const config::Variant& variant);
/// "NAME / timings"
std::string timings_job_name(const config::Variant& variant);
/// "NAME / shard 3"
std::string shard_job_name(const config::Variant& variant, const std::string& shard);

Strings runner_labels(const config::Variant& variant);

/// What would keep the jobs from running or reporting.
Findings check_jobs(const config::Matrix& matrix);

/// {"include": [...]} on one line, as `strategy.matrix` takes it.
std::string job_matrix_json(const std::vector<config::Variant>& variants);

/// The outputs that the action needs before it builds `variants` on this machine: cache-key, a prefix made
/// of the variant, toolkit and compiler, and needs-micromamba.
Environment describe_job(const config::Project& project, const std::vector<config::Variant>& variants);

}  // namespace cuship::github
