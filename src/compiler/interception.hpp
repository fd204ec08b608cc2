#pragma once

// A build may start a compiler by any path, past every variable and launcher that cuship can set. So on Linux
// a small library is preloaded into the build's processes. In a compiler, it starts `cuship launch` in its
// place. The library includes this header, so it holds nothing that needs the C++ runtime.

#include <cstring>

namespace cuship::compiler {

/// The library acts only while both are set. They hold the paths of cuship and of the launcher's settings.
inline constexpr const char* intercept_program_variable = "CUSHIP_INTERCEPT_PROGRAM";
inline constexpr const char* intercept_settings_variable = "CUSHIP_INTERCEPT_SETTINGS";

/// The loader fills this in with the kind of CPU that a program is for, so each kind gets its own library.
inline constexpr const char* platform_token = "${PLATFORM}";
/// AddressSanitizer stops a program unless the first library that it loads has "libasan.so" in its name. That
/// guards against libraries that replace malloc, which this one does not.
inline constexpr const char* interceptor_name = "cuship-ahead-of-libasan.so";

/// A second library adds to the file that this variable names; see launcher/interceptor/binary_log.cpp.
inline constexpr const char* binary_log_variable = "CUSHIP_BINARY_LOG";
inline constexpr const char* binary_log_library = "cuship-binary-log.so";

/// `cuship launch` takes this word for "the settings that the variable names, if it is set".
inline constexpr const char* settings_from_variable = "-";

/// While this is set, a third library logs what a compiler looks for; see launcher/watcher/watch_log.hpp.
inline constexpr const char* watch_log_variable = "CUSHIP_WATCH_LOG";

inline constexpr const char* compiler_names[] = {"nvcc",  "cc",      "c++",    "gcc",    "g++",
                                                 "clang", "clang++", "ccache", "sccache"};

inline const char* last_name_in(const char* path) {
  const char* slash = std::strrchr(path, '/');
  return slash == nullptr ? path : slash + 1;
}

/// Whether `path` ends in such a name, with perhaps a target before it and a version after it, as in
/// x86_64-linux-gnu-g++-12.
inline bool names_compiler(const char* path) {
  const char* name = last_name_in(path);
  std::size_t length = std::strlen(name);
  while (length > 0 && std::strchr("0123456789.-", name[length - 1]) != nullptr) --length;
  std::size_t start = length;
  while (start > 0 && name[start - 1] != '-') --start;
  // NOLINTNEXTLINE(readability-use-anyofallof)
  for (const char* known : compiler_names) {
    if (std::strlen(known) == length - start && std::strncmp(known, name + start, length - start) == 0)
      return true;
  }
  return false;
}

/// A program may define a getenv of its own, which is not ready this early.
inline char* variable_in(char** environment, const char* name) {
  const std::size_t length = std::strlen(name);
  for (char** entry = environment; *entry != nullptr; ++entry) {
    if (std::strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') return *entry + length + 1;
  }
  return nullptr;
}

}  // namespace cuship::compiler
