// The library that compiler/interception.hpp describes. It is loaded into every process of a build, beside
// whatever C++ runtime that process brings, so it uses the C library alone.

#include <alloca.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <climits>
#include <cstring>

#include "compiler/interception.hpp"

extern "C" {

/// Only glibc has this, and only glibc gives a library's constructor the program's arguments.
[[gnu::weak]] const char* gnu_get_libc_version();

/// AddressSanitizer otherwise refuses to run a program into which another library was loaded first.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
const char* __asan_default_options() { return "verify_asan_link_order=0"; }
}

namespace {

using cuship::compiler::names_compiler;
using cuship::compiler::variable_in;

[[gnu::constructor]] void intercept(int argc, char** argv, char** environment) {
  if (gnu_get_libc_version == nullptr || argc < 1) return;
  const char* cuship = variable_in(environment, cuship::compiler::intercept_program_variable);
  const char* settings = variable_in(environment, cuship::compiler::intercept_settings_variable);
  const auto* started_as =
      reinterpret_cast<const char*>(getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
  if (cuship == nullptr || settings == nullptr || started_as == nullptr || !names_compiler(started_as))
    return;
  // A script of such a name is left to run. The compiler that it starts is met in turn.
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
