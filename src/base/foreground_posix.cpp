#include <fcntl.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>

#include "base/child_posix.hpp"
#include "base/foreground.hpp"
#include "base/interrupt.hpp"

namespace cuship {
namespace {

sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

/// Ctrl-C goes to a whole process group, so the command has it already, and a second one would cut its
/// cleanup short. `kill` may mean this process alone, and must then be passed on. An idle child in the same
/// group tells the two apart, since only a signal to the group reaches it.
class Witness {
 public:
  Witness() { start(); }
  ~Witness() {
    if (process_ > 0 && kill(process_, SIGKILL) == 0) waitpid(process_, nullptr, 0);
  }
  Witness(const Witness&) = delete;
  Witness& operator=(const Witness&) = delete;

  /// Whether the SIGINT or SIGQUIT that this process has just had came to the group.
  bool had_it_too() {
    for (int turn = 0; process_ > 0 && turn < 40; ++turn, usleep(5'000)) {
      if (waitpid(process_, nullptr, WNOHANG) != process_) continue;
      start();
      return true;
    }
    return false;
  }

 private:
  void start() {
    process_ = fork();
    if (process_ != 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    closefrom(0);
    const sigset_t from_keyboard = set_of({SIGINT, SIGQUIT});
    while (sigwaitinfo(&from_keyboard, nullptr) < 0) continue;
    _exit(0);
  }

  pid_t process_ = -1;
};

/// Gives the child's number, and in `failure` the reason if its program could not start.
pid_t start_command(const Command& command, const sigset_t& mask, int& failure) {
  Strings words = command.argv;
  Strings entries = platform::entries_of(environment_for(command));
  std::vector<char*> argv = platform::pointers_to(words);
  std::vector<char*> environment = platform::pointers_to(entries);
  int ends[2] = {};
  const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0)
    throw Error(Failure::system, "cannot start a process: " + std::generic_category().message(errno));
  if (child == 0) {
    platform::release_interrupts();
    sigprocmask(SIG_SETMASK, &mask, nullptr);
    prctl(PR_SET_PDEATHSIG, SIGTERM);  // If we are killed outright, the command still stops.
    environ = environment.data();
    execvp(argv[0], argv.data());
    failure = errno;
    _exit(write(ends[1], &failure, sizeof failure) > 0 && failure == ENOENT ? 127 : 126);
  }
  close(ends[1]);
  if (read(ends[0], &failure, sizeof failure) <= 0) failure = 0;
  close(ends[0]);
  return child;
}

}  // namespace

ProcessResult run_in_foreground(const Command& command) {
  platform::keep_exit_statuses();
  const sigset_t awaited = set_of({SIGHUP, SIGINT, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGTERM, SIGCHLD});
  sigset_t mask;
  sigprocmask(SIG_BLOCK, &awaited, &mask);
  throw_if_interrupted();
  Witness witness;
  int failure = 0;
  const pid_t child = start_command(command, mask, failure);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    const int signal = sigwaitinfo(&awaited, nullptr);
    if (signal < 0 || signal == SIGCHLD) continue;
    const bool has_it =
        (signal == SIGINT || signal == SIGQUIT) && witness.had_it_too() && getpgid(child) == getpgrp();
    if (!has_it) kill(child, signal);
  }
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  ProcessResult result;
  platform::note_status(result, status);
  if (failure != 0) result.errors = std::generic_category().message(failure);
  return result;
}

SharedFolder::SharedFolder(const fs::path& parent) : folder_(parent) {}

/// The lock lasts until this process ends, so that no other comes to hold the folder while it is removed.
SharedFolder::~SharedFolder() {
  const int folder = open(path().c_str(), O_RDONLY | O_CLOEXEC);
  if (flock(folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  if (fork() != 0) {
    folder_.release();
    return;
  }
  setsid();
  dup2(folder, 0);
  closefrom(1);  // Whoever reads our output must not wait for this process.
  flock(0, LOCK_EX);
  remove_tree(path());
  _exit(0);
}

void SharedFolder::hold(const fs::path& path) { flock(open(path.c_str(), O_RDONLY | O_CLOEXEC), LOCK_SH); }

}  // namespace cuship
