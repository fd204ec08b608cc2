#pragma once

// The options of `cuship audit`, and what they mean.

#include <vector>

#include "audit/audit.hpp"
#include "audit/scan.hpp"
#include "cli/command.hpp"

namespace cuship::cli {

std::vector<Option> audit_options();

enum class AuditMode { paths, list, matrix };

/// Throws an input error for an option that would have no effect in the mode.
AuditMode audit_mode(const Arguments& arguments);

/// Every value of a repeatable option, split at `;` and `,`. An option that is given must have one.
Strings listed_values(const Arguments& arguments, const std::string& name);

/// Lays the options over `request`, and searches for gates if they name compile commands. Returns notes on
/// what was left out.
Findings read_audit_request(const Arguments& arguments, audit::Request& request);

/// The list that the CUDA ones of --compile-commands ask for. Throws an input error if they disagree.
cuda::ArchList archs_of_compile_commands(const Arguments& arguments, const std::optional<Version>& toolkit);

audit::ScanOptions read_scan_options(const Arguments& arguments);
audit::LoadOptions read_load_options(const Arguments& arguments);

}  // namespace cuship::cli
