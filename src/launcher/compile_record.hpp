#pragma once

// What each `cuship launch` tells its build, through a file in the workspace.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/fields.hpp"
#include "base/span.hpp"
#include "base/text.hpp"

namespace cuship::launcher {

enum class CacheResult { hit, miss, uncached };

/// The parts of a compile's key, kept apart so that a later build can say which of them changed.
struct CompileInputs {
  std::string key;
  std::string compiler;       ///< A digest of its programs.
  std::string tool_commands;  ///< A digest of what the driver runs, or of the variables that it reads.
  std::string text;           ///< A digest of every pass's preprocessed text, where that is known.
  /// A digest of each file that was read, by the path that the compiler had for it.
  std::map<std::string, std::string> files;
  /// A digest of each option's values, by a name such as -DNDEBUG.
  std::map<std::string, std::string> options;
  Strings archs;  ///< Such as "90-real".

  static auto fields(auto& self) {
    return std::tie(self.key, self.compiler, self.tool_commands, self.text, self.files, self.options,
                    self.archs);
  }
};

/// A header, and the share of a file's preprocessed text that comes from it and from what it includes.
struct IncludedText {
  std::string file;
  double share = 0;

  static auto fields(auto& self) { return std::tie(self.file, self.share); }
};

/// The architectures of one compile, such as "90a", by where their PTX came from.
struct DeviceCode {
  Strings reused;
  Strings compiled;
  std::optional<std::string> no_fingerprint_reason;  ///< Why only the same text can reuse what was compiled.
  /// The largest include, the largest include of that, and so on, as far as each is megabytes long.
  std::vector<IncludedText> largest_includes;
  /// The keys of other shards' steps that the store lacked. If there are any, no object was made.
  Strings awaited;

  bool all_reused() const { return compiled.empty() && !reused.empty(); }

  static auto fields(auto& self) {
    return std::tie(self.reused, self.compiled, self.no_fingerprint_reason, self.largest_includes,
                    self.awaited);
  }
};

/// One run of a compiler, or one request of nvcc's to a tool of its own. It does not count waiting for a
/// slot.
struct StepTime {
  Span span;
  std::string arch;      ///< Such as "90a". Empty unless the step is for one architecture.
  std::string decision;  ///< What the cache did about a tool's step, such as "cached".

  static auto fields(auto& self) { return std::tie(self.span, self.arch, self.decision); }
};

struct CompileRecord {
  Strings argv;  ///< As the build gave it, but for nvcc's option files and forced architectures.
  fs::path folder;
  std::string source;
  std::string output;
  bool cuda = false;
  CacheResult result = CacheResult::uncached;
  std::optional<std::string> uncacheable_reason;
  CompileInputs inputs;
  DeviceCode device;
  int exit_code = 0;
  double seconds = 0;
  std::uint64_t memory = 0;
  int python_index = 0;     ///< As LauncherSettings has it.
  int archs_of_others = 0;  ///< How many of its architectures other shards compile.
  Span span;                ///< From its first look in the cache to its end.
  std::vector<StepTime> steps;

  static auto fields(auto& self) {
    return std::tie(self.argv, self.folder, self.source, self.output, self.cuda, self.result,
                    self.uncacheable_reason, self.inputs, self.device, self.exit_code, self.seconds,
                    self.memory, self.python_index, self.archs_of_others, self.span, self.steps);
  }
};

/// Replaces an earlier record of the same command for the same Python, unless it `keeps_earlier`.
void write_record(const fs::path& folder, const CompileRecord& record, bool keeps_earlier = false);
std::vector<CompileRecord> read_records(const fs::path& folder);

/// Reads the records of a build while it runs.
class RecordFollower {
 public:
  /// It starts after the records that are there already.
  explicit RecordFollower(const fs::path& folder);

  /// The records written since the last call.
  std::vector<CompileRecord> read_new();

 private:
  fs::path folder_;
  std::uintmax_t bytes_read_ = 0;
};

}  // namespace cuship::launcher
