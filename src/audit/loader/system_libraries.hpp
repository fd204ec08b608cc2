#pragma once

// What a user's machine can be counted on to have.

#include <optional>
#include <string_view>

#include "base/text.hpp"
#include "base/version.hpp"
#include "cuda/platform.hpp"

namespace cuship::audit {

/// Whether the library is part of every installation, or of the program that loads a plug-in.
bool is_system_library(std::string_view name, Os os);

// A file that was linked without a library has no version on that library's symbols, and still finds them if
// anything else loads it. These know such symbols by their names.

/// Of the C++ runtime, zlib, or a part of glibc that has or had a library of its own.
bool is_system_symbol(std::string_view name);
bool is_nvidia_symbol(std::string_view name);
/// Of Python, Node, Lua, Ruby or R, which give theirs to every extension.
bool is_interpreter_symbol(std::string_view name);

/// For a library that most machines have and a fresh one lacks: what provides it.
std::optional<std::string_view> usual_provider(std::string_view name, Os os);

/// Whether it is one of the DLLs that only Visual Studio installs, for debug builds.
bool is_debug_runtime(std::string_view name);

/// Whether one of `globs` matches. Windows ignores case.
bool is_declared_external(std::string_view name, const Strings& globs, Os os);

/// The glibc release that a symbol version such as GLIBC_2.34 or GLIBC_ABI_DT_RELR came with.
std::optional<Version> glibc_release_of(std::string_view symbol_version);
/// The GLIBCXX version that GLIBCXX_3.4.30 or CXXABI_1.3.13 came with.
std::optional<Version> glibcxx_release_of(std::string_view symbol_version);

struct Distribution {
  std::string_view name;
  Version glibc;
  Version glibcxx;
};

/// The oldest well-known distribution with this glibc or a later one.
std::optional<Distribution> oldest_distribution_with(const Version& glibc);

}  // namespace cuship::audit
