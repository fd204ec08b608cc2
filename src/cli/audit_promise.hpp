#pragma once

// The promise that --variant or --profile stands for, for files that were built elsewhere.

#include "audit/audit.hpp"
#include "cli/command.hpp"

namespace cuship::cli {

/// The variant that --variant names.
std::optional<config::Variant> read_variant_option(const Arguments& arguments);

/// Fills in the variant's promise, acceptances and declarations. The files may keep the promise with any
/// list. `built_with` chooses among a profile's pins where no toolkit is named.
void take_promise_of(const config::Variant& variant, const std::optional<Version>& built_with,
                     audit::Request& request, audit::LoaderOptions& load);

/// The pin of --profile for `toolkit`, or else for the nearest release of its major version.
config::Profile::Pin read_profile_pin(const Arguments& arguments, const std::optional<Version>& toolkit);

}  // namespace cuship::cli
