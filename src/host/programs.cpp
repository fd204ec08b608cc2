#include "host/programs.hpp"

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/process.hpp"
#include "host/platform.hpp"
#include "host/query.hpp"

namespace cuship::host {
namespace {

std::optional<std::string> variable(const Environment& env, const std::string& name) {
  const auto found = env.find(name);
  return found != env.end() && !found->second.empty() ? found->second : get_env(name);
}

/// The first dotted number that is a word of its own, outside brackets: "g++-12 (Debian 12.2.0-14) 12.2.0".
Version banner_version(std::string_view line) {
  std::string outside;
  int depth = 0;
  for (const char c : line) {
    depth += c == '(' ? 1 : 0;
    if (depth == 0) outside += c;
    depth -= c == ')' && depth > 0 ? 1 : 0;
  }
  for (const std::string& word : split(outside, " ")) {
    if (!is_digit(word.front())) continue;
    if (const auto version = Version::find_in(word)) return *version;
  }
  return Version::find_in(line).value_or(Version{});
}

Compiler identify_compiler(const fs::path& path, const Environment& env) {
  // cl.exe has no version option. It prints its banner, in the user's language, when given nothing.
  const bool is_cl = lower(to_text(path.stem())) == "cl";
  const std::string text =
      query(is_cl ? Strings{to_text(path)} : Strings{to_text(path), "--version"}, env).output;
  Compiler compiler{.path = path};
  for (const std::string& line : split(text, "\n")) {
    compiler.version = banner_version(line);
    if (!compiler.version.parts.empty()) break;
  }
  if (is_cl) {
    compiler.kind = CompilerKind::msvc;
  } else if (contains(text, "clang version")) {
    compiler.kind = CompilerKind::clang;
  } else if (contains(text, "Free Software Foundation")) {
    compiler.kind = CompilerKind::gcc;
  }
  return compiler;
}

/// CXX may hold a launcher and flags too: "ccache g++ -m64".
std::string compiler_in(const std::string& value, const std::optional<std::string>& path_list) {
  if (find_program(value, path_list)) return value;
  for (const std::string& word : split(value, " ")) {
    if (!has(Strings{"ccache", "sccache", "distcc"}, to_text(to_path(word).stem()))) return word;
  }
  return value;
}

/// From 4.13, ccache looks for a ccache.conf above the working folder, and may abort on it.
std::optional<Program> probe_ccache(Environment env) {
  env["CCACHE_CONFIGPATH"] = on_windows ? "NUL" : "/dev/null";
  return probe_program("ccache", env);
}

}  // namespace

std::string_view to_string(CompilerKind kind) {
  switch (kind) {
    case CompilerKind::gcc:
      return "gcc";
    case CompilerKind::clang:
      return "clang";
    case CompilerKind::msvc:
      return "msvc";
    case CompilerKind::other:
      break;
  }
  return "other";
}

std::optional<Program> probe_program(const std::string& name, const Environment& env) {
  const auto path = find_program(name, variable(env, "PATH"));
  if (!path) return std::nullopt;
  const ProcessResult answer = query({to_text(*path), "--version"}, env);
  return Program{*path, answer.ok() ? Version::find_in(answer.output).value_or(Version{}) : Version{}};
}

std::optional<Compiler> probe_compiler(const std::string& requested, const Environment& env) {
  const auto path_list = variable(env, "PATH");
  Strings names = platform::default_compilers();
  for (const char* name : {"CXX", "CUDAHOSTCXX"}) {
    if (const auto value = variable(env, name)) names = {compiler_in(*value, path_list)};
  }
  if (!requested.empty()) names = {requested};
  for (const std::string& name : names) {
    if (const auto path = find_program(name, path_list)) return identify_compiler(*path, env);
  }
  return std::nullopt;
}

Programs probe_programs(const std::string& requested_compiler, const Environment& env) {
  Programs programs;
  const std::function<void()> probes[] = {
      [&] { programs.cmake = probe_program("cmake", env); },
      [&] { programs.compiler = probe_compiler(requested_compiler, env); },
      [&] { programs.ccache = probe_ccache(env); },
      [&] {
        programs.ninja = probe_program("ninja", env);
        if (!programs.ninja) programs.ninja = probe_program("ninja-build", env);
      }};
  parallel_for(std::size(probes), 4, [&](std::size_t i) { probes[i](); });
  return programs;
}

}  // namespace cuship::host
