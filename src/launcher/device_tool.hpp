#pragma once

// What the stand-ins share: one request of nvcc's to a tool, and the store's entries for its result.

#include "base/process.hpp"
#include "compiler/device_tool_line.hpp"
#include "launcher/inside_nvcc.hpp"
#include "launcher/open_cache.hpp"
#include "launcher/slots.hpp"

namespace cuship::launcher {

/// What a tool printed and wrote.
struct Step {
  static constexpr std::string_view type = "step 1";

  std::string output;
  std::string errors;
  std::map<std::string, std::string> files;  ///< Their bytes, by their lasting names.
  std::string result;  ///< The key of a blob for the file of -o, if that is not among them.
  double cpu_seconds = 0;
  std::string audience;  ///< As audience_of() gives it.

  static auto fields(auto& self) {
    return std::tie(self.output, self.errors, self.files, self.result, self.cpu_seconds, self.audience);
  }
};

class DeviceTool {
 public:
  DeviceTool(fs::path program, const Strings& arguments, const DeviceJob& its_job);

  /// Runs the real tool, unwatched, in `folder` or else the current one. From its first run on, this holds a
  /// slot.
  ProcessResult run(const compiler::DeviceToolLine& arguments, const fs::path& folder = {});

  /// Whether the store can hold the result of `line`. Only then may the methods below be called.
  bool is_cacheable() const { return cache_.has_value(); }
  cache::Store& store() { return cache_->store; }
  /// A key for `parts`, this tool and the contents of every file that `options` name.
  std::string key(Strings parts, const Strings& options);

  /// The files of `line` that have been written since this object was made.
  Strings written() const;
  /// What `result` and those files make.
  Step step_of(const ProcessResult& result) const;
  /// Writes the files of the step under `key`, if there is one, and returns it.
  std::optional<Step> restore(const std::string& key);

  /// The report, with the entries that were used.
  DeviceReport final_report();

  const DeviceJob& job;
  const compiler::DeviceToolLine line;
  DeviceReport report;
  double began = steady_seconds();  ///< When it got its slot, if it has needed one.

 private:
  fs::path program_;
  std::optional<OpenCache> cache_;
  std::map<std::string, FileState> states_;  ///< Of whatever in `line` may be a file's name.
  std::optional<Slot> slot_;
};

inline ProcessResult replayed(const Step& step) { return {.output = step.output, .errors = step.errors}; }

}  // namespace cuship::launcher
