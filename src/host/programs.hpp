#pragma once

// The programs that a build drives. Each probe starts one short process and is safe from any thread.

#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"
#include "base/system.hpp"
#include "base/version.hpp"
#include "cuda/platform.hpp"

namespace cuship::host {

struct Program {
  fs::path path;    ///< Absolute, as found: links are not followed.
  Version version;  ///< No parts when the program gives none.
};

enum class CompilerKind { gcc, clang, msvc, other };
std::string_view to_string(CompilerKind kind);

struct Compiler {
  fs::path path;
  Version version;  ///< For MSVC, that of cl.exe: 19.44.35207.
  CompilerKind kind = CompilerKind::other;
};

/// Finds `name` and asks it for `--version`. `env` is added to the environment, and its PATH is searched.
std::optional<Program> probe_program(const std::string& name, const Environment& env = {});

/// The C++ compiler `requested` (a name or a path). With none: CUDAHOSTCXX, CXX, then the platform's own.
std::optional<Compiler> probe_compiler(const std::string& requested = {}, const Environment& env = {});

struct Programs {
  std::optional<Program> cmake;
  std::optional<Program> ninja;
  std::optional<Program> ccache;
  std::optional<Compiler> compiler;
};

/// Probes CMake, Ninja, ccache and the C++ compiler in parallel.
Programs probe_programs(const std::string& requested_compiler = {}, const Environment& env = {});

inline Version oldest_cmake() { return {{3, 20}}; }

/// The oldest ccache that cuship trusts. On Windows that is the first release to support MSVC officially.
inline Version oldest_ccache(Os os) { return os == Os::windows ? Version{{4, 13, 6}} : Version{{4, 5}}; }

}  // namespace cuship::host
