#pragma once

// The options of `cuship audit`, and what they mean.

#include <vector>

#include "audit/audit.hpp"
#include "audit/scan/scan.hpp"
#include "cli/command.hpp"

namespace cuship::cli {

std::vector<Option> audit_options();

// Other commands take these too.
inline Option gates_option() {
  return {"--gates", "LIST", "Values of __CUDA_ARCH__ at which the code changes", true};
}
inline Option max_unpacked_option() {
  return {"--max-unpacked", "SIZE", "The most to read out of one archive (default: 64GiB)"};
}
inline Option max_entries_option() {
  return {"--max-entries", "N", "The most entries in one archive or folder (default: 1000000)"};
}

enum class AuditMode { paths, list, matrix };

/// Throws an input error for an option that would have no effect in the mode.
AuditMode audit_mode(const Arguments& arguments);

/// Every value of a repeatable option, split at `;` and `,`. An option that is given must have one.
Strings listed_values(const Arguments& arguments, const std::string& name);

/// Lays the options over `request`, but for --compile-commands. Returns notes on what was left out.
Findings read_audit_request(const Arguments& arguments, audit::Request& request);

struct NamedGpus {
  std::vector<int> gpus;
  std::optional<int> host_driver;  ///< Set if `host` is among the names.
};

NamedGpus read_gpus_option(const Arguments& arguments);
void read_gates(const Arguments& arguments, audit::Gates& gates);

/// Puts `findings` before the report's own, with the request's acceptances applied.
void put_first(audit::Report& report, const Findings& findings, const audit::Request& request);

audit::ScanOptions read_scan_options(const Arguments& arguments);
/// Lays the options over `options`.
void read_loader_options(const Arguments& arguments, audit::LoaderOptions& options);
/// Adds the files of an archive or folder that is unpacked over the audited one.
void add_companion(const fs::path& path, const Arguments& arguments, audit::LoaderOptions& options);

}  // namespace cuship::cli
