#pragma once

// Standing inside nvcc. nvcc finds its tools through the nvcc.profile beside the path that it was started by.
// So a link to nvcc, beside a profile of ours, makes it start cuship as each of `device_tools`. nvcc stays
// the driver, and no command of its own has to be understood or repeated. The watcher does the same for the
// host compiler.
//
// This file has both sides of the talk between a launcher and those stand-ins.

#include <set>

#include "launcher/compile_record.hpp"
#include "launcher/lookups.hpp"

namespace cuship::launcher {

inline constexpr std::string_view device_tools[] = {"cudafe++", "cicc", "ptxas", "fatbinary"};

/// The path by which to start `nvcc` so that it runs the stand-ins. Nothing if it has no profile, as when it
/// is a script.
std::optional<fs::path> nvcc_with_stand_ins(const LauncherSettings& settings, const fs::path& nvcc);

/// In a stand-in: the program that nvcc would have run under this name.
fs::path real_device_tool(const std::string& name);

/// What the stand-ins of one nvcc are told.
struct DeviceJob {
  LauncherSettings settings;
  fs::path folder;             ///< For their files. It goes when nvcc ends.
  std::string toolkit_digest;  ///< Empty: they use no cache.
  std::string folder_name;     ///< What code with line information records of the working folder.
  /// The host compiler records the lines of the code that cicc writes for it.
  bool host_records_lines = false;
  std::string seed;  ///< In place of a random module id. Empty: that stays.
  std::string output;
  bool is_device_only = false;  ///< No host code is compiled, as with -fatbin.
  Strings archs_of_others;      ///< Other shards compile these; see shard_share.hpp.

  /// The lock by which the stand-ins take turns in the slot that their nvcc holds.
  fs::path own_turn() const { return folder / "turn"; }
  /// The stand-in for cudafe++ leaves the CPU time of its front end here, which foretells that of cicc's.
  fs::path parse_time_file() const { return folder / "parse-time"; }

  static auto fields(auto& self) {
    return std::tie(self.toolkit_digest, self.folder_name, self.host_records_lines, self.seed, self.output,
                    self.is_device_only, self.archs_of_others);
  }
};

/// Writes the job's files, and gives the variables with which its stand-ins find them, and `nvcc` its
/// toolkit.
Environment start_device_job(const DeviceJob& job, const fs::path& nvcc);
/// In a stand-in: the job that it is part of. Nothing in any other process.
std::optional<DeviceJob> current_device_job();

/// What some stand-ins did.
struct DeviceReport {
  std::set<std::string> texts;  ///< The digests of the preprocessed texts that they were given.
  DeviceCode code;
  Strings entries;              ///< The names of what they got from the store or put there.
  std::set<std::string> files;  ///< The real tools, and the files that their options name.
  bool ran_a_tool = false;
  bool tool_failed = false;
  /// The real tools are not watched, and this option makes one read or write files that its command does not
  /// name.
  std::optional<std::string> unwatched_option;
  bool met_host_compiler = false;
  std::vector<Lookup> host_lookups;  ///< Those of the host compiler, if its object came from the store.
  std::string module_mark;           ///< The part of the module id that stands for the source's path.
  bool names_module = false;         ///< The device code may hold the module id.
  std::vector<StepTime> steps;

  static auto fields(auto& self) {
    return std::tie(self.texts, self.code, self.entries, self.files, self.ran_a_tool, self.tool_failed,
                    self.unwatched_option, self.met_host_compiler, self.host_lookups, self.module_mark,
                    self.names_module, self.steps);
  }
};

void write_device_report(const DeviceJob& job, const DeviceReport& report);
/// The sum of all that were written.
DeviceReport read_device_reports(const DeviceJob& job);

}  // namespace cuship::launcher
