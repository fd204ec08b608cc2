#include <fcntl.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "base/interrupt.hpp"
#include "base/system.hpp"

namespace cuship {
namespace {

std::atomic<bool> interrupt_requested{false};

}  // namespace

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto equals = text.find('=');
    if (equals != std::string_view::npos)
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

std::optional<std::string> get_env(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

void set_env(const std::string& name, const std::string& value) { setenv(name.c_str(), value.c_str(), 1); }

char path_list_separator() { return ':'; }

std::optional<fs::path> find_program(const std::string& name, const std::optional<std::string>& path_list) {
  const Strings folders =
      contains(name, "/") ? Strings{""} : split(path_list.value_or(get_env("PATH").value_or("")), ":");
  for (const std::string& folder : folders) {
    const fs::path candidate = to_path(folder) / to_path(name);
    std::error_code ignored;
    if (fs::is_regular_file(candidate, ignored) && access(candidate.c_str(), X_OK) == 0) {
      return fs::absolute(candidate);
    }
  }
  return std::nullopt;
}

fs::path own_executable() { return fs::read_symlink("/proc/self/exe"); }

Strings program_arguments(int argc, char** argv) { return {argv + 1, argv + argc}; }

void prepare_console() {}

std::optional<int> terminal_width() {
  winsize size{};
  if (isatty(STDERR_FILENO) == 0 || get_env("TERM") == "dumb") return std::nullopt;
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool link_folder(const fs::path& target, const fs::path& link) {
  std::error_code error;
  fs::create_directory_symlink(target, link, error);
  return !error;
}

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { interrupt_requested = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  struct sigaction inherited {};
  sigaction(SIGHUP, nullptr, &inherited);
  if (inherited.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // Respect nohup.
}

bool interrupted() { return interrupt_requested; }

FileLock::FileLock(const fs::path& file, const std::function<void()>& on_wait) {
  fs::create_directories(file.parent_path());
  const int descriptor = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  const auto fail = [&] {
    return Error(Failure::system, "cannot lock the file: " + std::generic_category().message(errno),
                 "use a writable folder on a file system that has locks", {to_text(file)});
  };
  if (descriptor < 0) throw fail();
  handle_ = descriptor;
  try {
    for (bool first = true; flock(descriptor, LOCK_EX | LOCK_NB) != 0; first = false) {
      if (errno != EWOULDBLOCK) throw fail();
      if (first && on_wait) on_wait();
      throw_if_interrupted();
      usleep(20'000);
    }
  } catch (...) {
    close(descriptor);
    throw;
  }
}

FileLock::~FileLock() { close(static_cast<int>(handle_)); }

}  // namespace cuship
