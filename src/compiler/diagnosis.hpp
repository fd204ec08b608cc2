#pragma once

// Reads a build's output as it goes by, and says why it failed.

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/finding.hpp"
#include "base/text.hpp"

namespace cuship::compiler {

/// A known cause of failure, which a tool's message shows.
enum class Symptom {
  link_overflow,
  removed_feature,
  new_glibc,
  unsupported_compiler,
  kernel_template_stub,
  no_compress_mode,
  missing_header,
  missing_library,
  old_libstdcxx,
  no_cuda_toolset,
  no_host_compiler,
  missing_package,
  lfs_pointer,
};

class Diagnosis {
 public:
  void read(std::string_view line);

  /// What Ninja's first failed command was to make. Empty for other build tools.
  const std::string& failed_output() const { return failed_output_; }

  /// A compiler or a build tool says that it, or a program of its own, was killed or had no memory.
  bool out_of_memory() const { return out_of_memory_; }
  /// Ninja or Make says that one of its commands failed.
  bool has_failed_job() const { return has_failed_job_; }
  /// Each with the first line that shows it.
  const std::map<Symptom, std::string>& symptoms() const { return symptoms_; }

  /// The first error with the lines that explain it, or else the last lines of all.
  Strings excerpt() const;
  /// Where the first error is, with the file as the compiler printed it.
  Location location() const;

 private:
  std::string failed_output_;
  bool expecting_command_ = false;
  bool out_of_memory_ = false;
  bool has_failed_job_ = false;
  std::map<Symptom, std::string> symptoms_;
  bool error_ended_ = false;
  Strings error_;
  std::deque<std::string> tail_;
};

/// Killed or terminated: what the kernel and the hosted runners do when memory runs out.
inline bool is_kill_status(int status) { return status == 137 || status == 143; }

/// For Ninja's "[3/10] text", 0.3.
std::optional<double> ninja_progress(std::string_view line);

}  // namespace cuship::compiler
