#pragma once

// Running the real compiler for one command, in a slot, and with cuship's stand-ins inside it if it is nvcc.

#include "base/process.hpp"
#include "launcher/inside_nvcc.hpp"
#include "launcher/slots.hpp"

namespace cuship::launcher {

/// MSVC has no supported way to keep paths out of an object, so its results serve only one folder.
inline bool is_tied_to_folder(const compiler::CompileLine& line) {
  return on_windows || line.driver == compiler::Driver::msvc;
}

class CompilerRun {
 public:
  /// `seed` is ModuleName's. What the run costs and compiles goes into `record`.
  CompilerRun(const LauncherSettings& settings, const compiler::CompileLine& line, std::string seed,
              Slot& slot, CompileRecord& record);

  /// The command's words, with those that nvcc reads from its variables.
  const Strings& all_words() const { return all_words_; }
  /// What the output may record of the working folder.
  std::string folder_name() const;
  /// The command as the compiler gets it, with `more` variables and for one thread.
  Command command(const Environment& more = {}) const { return command_with_threads(1, more); }
  /// Whether the stand-ins will run.
  bool stands_inside() const { return nvcc_with_our_tools().has_value(); }

  /// `toolkit_digest` is DeviceJob's.
  ProcessResult run(const std::string& toolkit_digest, const Environment& more = {});
  /// The same for a result that will not be stored, so that the compiler can have our own streams.
  ProcessResult run_aloud(const std::string& toolkit_digest);
  /// Runs another command for the same compile.
  ProcessResult run_instead(const Command& command);

  /// What the stand-ins did, once the compiler has run.
  const DeviceReport& report() const { return report_; }

 private:
  bool hides_folder() const;
  Command command_with_threads(int threads, const Environment& more) const;
  std::optional<fs::path> nvcc_with_our_tools() const;
  ProcessResult run_nvcc(const std::string& toolkit_digest, const Environment& more);
  ProcessResult run_inside(const fs::path& link, const std::string& toolkit_digest, Command compile);

  const LauncherSettings& settings_;
  const compiler::CompileLine& line_;
  const std::string seed_;
  Slot& slot_;
  CompileRecord& record_;
  const Strings all_words_;
  DeviceReport report_;
  bool collects_messages_ = true;
};

}  // namespace cuship::launcher
