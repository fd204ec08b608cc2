#pragma once

// Running the user's own command so that neither it nor its caller can tell that cuship stands between them.

#include "base/process.hpp"

namespace cuship {

/// Runs `command` in the current folder, with every file and signal action that this process started with. A
/// signal that is sent to this process alone is passed on, and the command decides when to end. If it cannot
/// start, the status is a shell's, 127 or 126, and `errors` says why.
ProcessResult run_in_foreground(const Command& command);

/// A temporary folder for the children of such a command, some of which may outlive it.
class SharedFolder {
 public:
  explicit SharedFolder(const fs::path& parent);
  /// Removes the folder, or has it removed as soon as no process holds it.
  ~SharedFolder();
  SharedFolder(const SharedFolder&) = delete;
  SharedFolder& operator=(const SharedFolder&) = delete;

  const fs::path& path() const { return folder_.path(); }

  /// Keeps the folder at `path`, if it is still there, until this process ends. Windows keeps nothing.
  static void hold(const fs::path& path);

 private:
  TempFolder folder_;
};

}  // namespace cuship
