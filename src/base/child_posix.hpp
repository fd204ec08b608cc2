#pragma once

// What the two ways of starting a child on POSIX share: process.cpp's and foreground_posix.cpp's.

#include <sys/wait.h>

#include <csignal>

#include "base/process.hpp"

namespace cuship::platform {

/// The signal that catch_interrupts() caught last, or 0.
int interrupting_signal();
/// Gives the signals of catch_interrupts() the actions that this process started with.
void release_interrupts();

inline Strings entries_of(const Environment& environment) {
  Strings entries;
  for (const auto& [name, value] : environment) entries.push_back(name + "=" + value);
  return entries;
}

/// The array that execve takes. It points into `words`.
inline std::vector<char*> pointers_to(Strings& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// If our parent has left SIGCHLD ignored, the system throws away every child's exit status.
inline void keep_exit_statuses() {
  struct sigaction inherited {};
  sigaction(SIGCHLD, nullptr, &inherited);
  if (inherited.sa_handler == SIG_IGN) std::signal(SIGCHLD, SIG_DFL);
}

inline void note_status(ProcessResult& result, int status) {
  result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  result.exit_code = result.signal != 0 ? 128 + result.signal : WEXITSTATUS(status);
}

}  // namespace cuship::platform
