#pragma once

// The POSIX half of process.cpp, which alone includes it.

#include <fcntl.h>
#include <pty.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/asio/connect_pipe.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/readable_pipe.hpp>
#include <boost/asio/writable_pipe.hpp>
#include <boost/process/v2/process.hpp>
#include <csignal>
#include <fstream>
#include <tuple>
#include <utility>

#include "base/child_posix.hpp"

namespace cuship::platform {

/// Returns only if the program cannot start. Like a shell, execvp gives a script with no #! line to sh.
inline void replace_process(const fs::path& program, Strings argv) {
  execvp(program.c_str(), pointers_to(argv).data());
}

inline void die_by(int signal) {
  const rlimit no_core{};  // The child's core is the one that is wanted.
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// The end of a pipe, or of a pseudo-terminal, that the child writes to.
class ChildEnd : public boost::asio::writable_pipe {
 public:
  ChildEnd(boost::asio::io_context& context, boost::asio::readable_pipe& pipe,
           std::optional<int> terminal_width)
      : boost::asio::writable_pipe(context) {
    int ours = -1;
    int theirs = -1;
    termios raw{};
    cfmakeraw(&raw);
    winsize size{.ws_col = static_cast<unsigned short>(terminal_width.value_or(0))};
    if (terminal_width && openpty(&ours, &theirs, nullptr, &raw, &size) == 0) {
      pipe.assign(ours);
      assign(theirs);
    } else {
      boost::asio::connect_pipe(pipe, *this);
    }
    for (const int end : {pipe.native_handle(), native_handle()}) fcntl(end, F_SETFD, FD_CLOEXEC);
  }

  int second_handle() { return native_handle(); }
};

/// Returns whether any of them was alive.
inline bool kill_session_members(pid_t session) {
  bool found = false;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator("/proc", ignored)) {
    const auto pid = static_cast<pid_t>(parse_integer(entry.path().filename().string()).value_or(0));
    if (pid <= 0 || getsid(pid) != session) continue;
    std::string stat;
    std::ifstream stream(entry.path() / "stat");
    std::getline(stream, stat);
    kill(pid, SIGKILL);
    found = found || !contains(stat, ") Z ");
  }
  return found;
}

/// A member may fork while the list is read, so this goes on until a round finds none alive.
inline void kill_session(pid_t session) {
  for (int round = 0; round < 100 && kill_session_members(session); ++round) usleep(5'000);
}

/// An idle process that kills a child's session if this process dies first. It waits at a pipe that only this
/// process can write to, and has a session of its own, so that a signal to our group does not reach it.
class SessionGuard {
 public:
  SessionGuard() {
    int ends[2] = {};
    if (pipe2(ends, O_CLOEXEC) != 0) return;
    process_ = fork();
    if (process_ != 0) {
      close(ends[0]);
      our_end_ = ends[1];
      return;
    }
    setsid();
    dup2(ends[0], 0);
    closefrom(1);
    pid_t session = 0;
    char unused = 0;
    if (read(0, &session, sizeof session) == sizeof session && read(0, &unused, 1) == 0)
      kill_session(session);
    _exit(0);
  }

  /// The child calls this before its program starts, so that the program is never unguarded.
  void enter() const {
    const pid_t session = getpid();
    if (process_ > 0) std::ignore = write(our_end_, &session, sizeof session);
  }

  ~SessionGuard() {
    if (process_ > 0 && kill(process_, SIGKILL) == 0) waitpid(process_, nullptr, 0);
    close(our_end_);
  }
  SessionGuard(const SessionGuard&) = delete;
  SessionGuard& operator=(const SessionGuard&) = delete;

 private:
  pid_t process_ = -1;
  int our_end_ = -1;
};

/// A Boost.Process initializer that gives the child its environment and session, and later ends its tree.
///
/// Boost skips, without a word, a hook whose parameters do not fit its own. Its path type is std's in one
/// build and Boost.Filesystem's in another, so the hooks take any type there.
class ProcessTree {
 public:
  ProcessTree(const Command& command, fs::path program, const Environment& environment)
      : program_(std::move(program)),
        arguments_(command.argv.begin() + 1, command.argv.end()),
        own_session_(command.own_group),
        keeps_files_(command.share_input || command.share_streams),
        entries_(entries_of(environment)),
        pointers_(pointers_to(entries_)) {
    keep_exit_statuses();
    if (own_session_ && command.leaves_nothing) guard_.emplace();
    // A shell would run a text with no #! line itself.
    std::string start;
    std::getline(std::ifstream(program_), start, '\0');
    if (start.empty() || start.starts_with("#!") || start.size() != file_state(program_).size) return;
    arguments_.insert(arguments_.begin(), std::exchange(program_, "/bin/sh"));
  }

  const fs::path& program() const { return program_; }
  const Strings& arguments() const { return arguments_; }

  boost::system::error_code on_setup(auto& launcher, const auto& /*program*/, const char* const*& /*argv*/) {
    launcher.env = pointers_.data();
    return {};
  }

  boost::system::error_code on_exec_setup(auto& /*launcher*/, const auto& /*program*/,
                                          const char* const*& argv) {
    // The child gets a session, not just a process group, because Ninja puts each compiler in a group of its
    // own.
    if (own_session_) setsid();
    if (guard_) guard_->enter();
    prctl(PR_SET_PDEATHSIG, SIGTERM);  // If we are killed outright, the child still stops.
    // Boost would close every file but the three streams before it starts the program.
    if (keeps_files_) execve(program_.c_str(), const_cast<char* const*>(argv), pointers_.data());
    return {};
  }

  void started(boost::process::v2::process& child) { leader_ = child.id(); }

  /// Asks the child to stop, with a signal that lets it clean up after itself. Ctrl-C is passed on as it is.
  void request_stop() const {
    kill(own_session_ ? -leader_ : leader_, interrupting_signal() == SIGINT ? SIGINT : SIGTERM);
  }

  void kill_all() const {
    if (own_session_) return kill_session(leader_);
    kill(leader_, SIGKILL);
  }

  /// Reaps the child if it has ended.
  bool finished(ProcessResult& result) const {
    int status = 0;
    rusage usage{};
    const pid_t ended = wait4(leader_, &status, WNOHANG, &usage);
    if (ended == 0) return false;
    if (ended < 0) {
      throw Error(Failure::system, "cannot learn how " + to_text(program_) +
                                       " ended: " + std::generic_category().message(errno));
    }
    note_status(result, status);
    result.peak_memory = static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
    for (const timeval& time : {usage.ru_utime, usage.ru_stime})
      result.cpu_seconds += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
    return true;
  }

 private:
  fs::path program_;
  Strings arguments_;
  bool own_session_;
  bool keeps_files_;
  pid_t leader_ = 0;
  std::optional<SessionGuard> guard_;
  Strings entries_;
  std::vector<char*> pointers_;
};

}  // namespace cuship::platform
