#pragma once

// What the jobs are called, and what each waits for.

#include <string>
#include <vector>

#include "base/finding.hpp"
#include "base/system.hpp"
#include "config/matrix.hpp"

namespace cuship::github {

// The fixed jobs. Each name has a space, so that no variant can be called the same.
inline constexpr const char* all_builds_check = "all builds";
inline constexpr const char* drift_check = "workflow is current";
inline constexpr const char* publish_check = "publish release";
inline constexpr const char* rolling_check = "publish rolling release";
inline constexpr const char* pypi_check = "publish to PyPI";

/// The variant's name, unless it has a `check-name`. Nothing else about the variant changes it.
std::string check_name(const config::Variant& variant);
/// "NAME / timings"
std::string timings_job_name(const config::Variant& variant);
/// "NAME / shard 3"
std::string shard_job_name(const config::Variant& variant, const std::string& shard);

/// What follows "build-", "shard-" and "timings-" in the ids of each variant's jobs, by the variant's name.
Environment variant_ids(const config::Matrix& matrix);
/// The ids of the jobs that `job` waits for.
Strings needed_ids(const config::Matrix& matrix, const config::OwnJob& job);
/// Globs for those of a variant's files that go to PyPI. Wheels with a local version do not.
Strings pypi_files(const config::Matrix& matrix, const config::Variant& variant);

/// Whether `job` waits for the release, itself or through others.
bool follows_publishing(const config::Matrix& matrix, const config::OwnJob& job);

/// Whether `job` waits, itself or through others, for a variant that does not run on `event`.
bool is_left_out(const config::Matrix& matrix, const config::OwnJob& job, std::string_view event);

/// What would keep the jobs from running or reporting.
Findings check_jobs(const config::Matrix& matrix);

/// {"include": [...]} on one line, as `strategy.matrix` takes it.
std::string job_matrix_json(const std::vector<config::Variant>& variants);

}  // namespace cuship::github
