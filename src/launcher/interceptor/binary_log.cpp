// A build tool does not compile again what it finds up to date, even if that was made for another list of
// architectures. So where a list is given, this library logs the binaries that make and Ninja look at, and
// those that a compiler or ar is given. Like the interceptor, it uses the C library alone.
//
//   For each: the working folder, a zero byte, the path, a zero byte

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

#include "compiler/interception.hpp"

namespace {

const char* log_file = nullptr;
bool is_build_tool = false;

bool ends_with(const char* text, const char* end) {
  const std::size_t length = std::strlen(text);
  return length >= std::strlen(end) && std::strcmp(text + length - std::strlen(end), end) == 0;
}

bool names_binary(const char* path) {
  return ends_with(path, ".o") || ends_with(path, ".obj") || ends_with(path, ".a") ||
         ends_with(path, ".so") || ends_with(path, ".fatbin") || ends_with(path, ".cubin") ||
         ends_with(path, ".ptx");
}

void log_binary(const char* path) {
  char entry[2 * PATH_MAX];
  const int cause = errno;
  const long start = syscall(SYS_getcwd, entry, PATH_MAX);  // This counts the zero byte.
  const std::size_t length = std::strlen(path) + 1;
  const long file = start > 0 && length <= PATH_MAX
                        ? syscall(SYS_openat, AT_FDCWD, log_file, O_WRONLY | O_APPEND | O_CLOEXEC)
                        : -1;
  if (file >= 0) {
    std::memcpy(entry + start, path, length);
    syscall(SYS_write, file, entry, static_cast<std::size_t>(start) + length);
    syscall(SYS_close, file);
  }
  errno = cause;
}

[[gnu::constructor]] void start_logging(int argc, char** argv, char** environment) {
  log_file = cuship::compiler::variable_in(environment, cuship::compiler::binary_log_variable);
  const auto* started_as =
      reinterpret_cast<const char*>(getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
  if (log_file == nullptr || started_as == nullptr) return;
  const char* name = cuship::compiler::last_name_in(started_as);
  const auto is_named = [&](const char* known) { return std::strcmp(name, known) == 0; };
  is_build_tool = is_named("make") || is_named("gmake") || is_named("ninja") || is_named("ninja-build") ||
                  is_named("samu");
  if (!cuship::compiler::names_compiler(name) && !is_named("ar")) return;
  for (int i = 1; i < argc; ++i) {
    if (names_binary(argv[i])) log_binary(argv[i]);
  }
}

int noted(long result, const char* path, const struct stat* status) {
  if (is_build_tool && result == 0 && S_ISREG(status->st_mode) &&
      ((status->st_mode & S_IXUSR) != 0 || names_binary(path)))
    log_binary(path);
  return static_cast<int>(result);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)

/// Defines the function NAME, as the watcher does. Programs that were built before glibc 2.33 call a form
/// with a version, which dlsym may not find.
#define STATUS(NAME, parameters, arguments)                                                             \
  extern "C" int logged_##NAME parameters __asm__(#NAME);                                               \
  int logged_##NAME parameters {                                                                        \
    static decltype(&logged_##NAME) real = nullptr;                                                     \
    if (real == nullptr) real = reinterpret_cast<decltype(real)>(dlsym(RTLD_NEXT, #NAME));              \
    return noted(real != nullptr ? real arguments : syscall(SYS_newfstatat, AT_FDCWD, path, status, 0), \
                 path, status);                                                                         \
  }

// NOLINTEND(bugprone-macro-parentheses)

STATUS(stat, (const char* path, struct stat* status), (path, status))
STATUS(stat64, (const char* path, struct stat* status), (path, status))
STATUS(__xstat, (int version, const char* path, struct stat* status), (version, path, status))
STATUS(__xstat64, (int version, const char* path, struct stat* status), (version, path, status))
