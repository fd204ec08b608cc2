// The library that compiler/interception.hpp describes. It is loaded into every process of a build, beside
// whatever C++ runtime that process brings, so it uses the C library alone.

#include <alloca.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <cstring>

#include "compiler/interception.hpp"

extern "C" {

/// Only glibc has this, and only glibc gives a library's constructor the program's arguments.
[[gnu::weak]] const char* gnu_get_libc_version();
}

namespace {

using cuship::compiler::names_compiler;
using cuship::compiler::variable_in;

/// ldd would list cuship's libraries among a program's own, and scripts copy what it lists. They come last.
void leave_environment(char** environment) {
  char* libraries = variable_in(environment, "LD_PRELOAD");
  char* ours = libraries == nullptr ? nullptr : std::strstr(libraries, cuship::compiler::interceptor_name);
  if (ours == nullptr) return;
  while (ours != libraries && *ours != ':') --ours;
  *ours = '\0';
}

/// Whether the build that preloaded this library still runs, and belongs to this user. Another user must not
/// write to its cache. The kernel is asked directly, since fakeroot changes the C library's answers.
bool is_own_file(const char* path) {
  struct stat status {};
  return syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0 && status.st_uid == syscall(SYS_geteuid);
}

[[gnu::constructor]] void intercept(int argc, char** argv, char** environment) {
  if (gnu_get_libc_version == nullptr || argc < 1) return;
  const char* cuship = variable_in(environment, cuship::compiler::intercept_program_variable);
  const char* settings = variable_in(environment, cuship::compiler::intercept_settings_variable);
  const auto* started_as =
      reinterpret_cast<const char*>(getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
  if (started_as == nullptr) return;
  if (std::strcmp(cuship::compiler::last_name_in(started_as), "ldd") == 0) leave_environment(environment);
  if (cuship == nullptr || settings == nullptr || !names_compiler(started_as) || !is_own_file(settings))
    return;
  // A script that has a compiler's name is not intercepted. This library is loaded into the real compiler
  // that it starts, and intercepts that.
  char program[PATH_MAX] = {};
  if (readlink("/proc/self/exe", program, sizeof program - 1) < 0 || !names_compiler(program)) return;

  const char* head[] = {cuship, "launch", settings, started_as};
  const std::size_t tail_bytes = static_cast<std::size_t>(argc) * sizeof(char*);  // With the closing null.
  auto* words = static_cast<char*>(alloca(sizeof head + tail_bytes));
  std::memcpy(words, head, sizeof head);
  std::memcpy(words + sizeof head, argv + 1, tail_bytes);
  execve(cuship, reinterpret_cast<char**>(words), environment);
}

}  // namespace
