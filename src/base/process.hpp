#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace cuship {

/// A program to run. No shell reads its words, and its standard input is empty.
struct Command {
  Strings argv;                  ///< The first is looked up on the command's own PATH.
  fs::path folder;               ///< Empty: the current one.
  Environment env;               ///< Added to the inherited environment.
  Strings unset;                 ///< Removed from the inherited environment.
  bool inherit_env = true;       ///< False: `env` is the whole environment.
  bool separate_errors = false;  ///< Standard error goes to ProcessResult::errors, not into the output.
  bool own_group = true;         ///< False: it stays in our process group, and shares our signals.
  double timeout_seconds = 0;    ///< 0: none.
  bool cleanup = false;          ///< It undoes something, so it runs even after Ctrl-C.
  bool share_input = false;      ///< It gets our standard input, and the other files that were open for us.
  bool share_streams = false;    ///< It also writes to our output, so none is collected.
  bool leaves_nothing = false;   ///< All that it has started ends if it fails, or if this process is killed.
  /// If set, its standard error is a terminal this wide. That is still collected. Windows has no such thing.
  std::optional<int> terminal_width;
};

struct ProcessResult {
  int exit_code = 0;  ///< 128 + the signal's number when a signal ended it.
  int signal = 0;     ///< The signal that ended it, if one did.
  bool timed_out = false;
  std::string output;
  std::string errors;
  /// The peak resident size of the largest single process in the tree.
  std::uint64_t peak_memory = 0;
  double cpu_seconds = 0;  ///< Of the whole tree. 0 on Windows.

  bool ok() const { return exit_code == 0; }
};

/// Every variable that the command will see.
Environment environment_for(const Command& command);

/// Runs to the end. With `on_line`, each line of output goes there, less its line ending, and is not kept.
/// Throws a system error if the program cannot start. On Ctrl-C it ends the whole process tree, then throws.
ProcessResult run(const Command& command, const std::function<void(std::string_view)>& on_line = {});

/// run(), or a test's stand-in for it.
using ProcessRunner =
    std::function<ProcessResult(const Command&, const std::function<void(std::string_view)>&)>;

/// Runs `argv` as if our caller had started it in our place. Where the system can, the program replaces this
/// process; elsewhere its exit status is returned.
int run_in_our_place(const Strings& argv);

/// Ends this process as the child ended: by the same signal, if it was one.
[[noreturn]] void exit_like_child(const ProcessResult& child);

/// The trimmed standard output of a program that starts and succeeds; otherwise nothing.
std::optional<std::string> capture(const Strings& argv, const fs::path& folder = {});

}  // namespace cuship
