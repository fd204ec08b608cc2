#include "release/compiler_identity.hpp"

#include <functional>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/sha256.hpp"
#include "plan/compile_commands.hpp"
#include "release/dependency_proof.hpp"
#include "release/msvc_line.hpp"

namespace cuship::release {
namespace {

/// Variables that change what a compiler reads or emits, and that ccache does not hash in every version.
constexpr const char* steering_variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",    "NVCC_CCBIN",
                                              "CUDAFE_FLAGS",       "PTXAS_FLAGS",          "OCG_FLAGS",
                                              "INCLUDES",           "SYSTEM_INCLUDES",      "CPATH",
                                              "C_INCLUDE_PATH",     "CPLUS_INCLUDE_PATH",   "COMPILER_PATH",
                                              "GCC_EXEC_PREFIX",    "CCC_OVERRIDE_OPTIONS", "INCLUDE",
                                              "EXTERNAL_INCLUDE"};

std::string content_of(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) ? sha256_file(file) : "-";
}

/// The digest and any doubt on the first line, then one folder a line.
CompilerIdentity parse_memo(const std::string& text) {
  const Strings lines = split(text, "\n");
  const auto space = std::min(lines.at(0).find(' '), lines[0].size());
  return {
      lines[0].substr(0, space), {lines.begin() + 1, lines.end()}, std::string(trim(lines[0].substr(space)))};
}

CompilerIdentity remembered(const fs::path& memo_folder, const fs::path& program,
                            const std::function<CompilerIdentity(const fs::path&)>& examine) {
  const fs::path memo = memo_folder / (sha256(to_text(program)) + ".txt");
  if (!fs::exists(memo)) {
    const FileLock lock(fs::path(memo).replace_extension(".lock"));
    if (!fs::exists(memo)) {
      const CompilerIdentity identity = examine(program);
      write_file(memo, identity.digest + " " + identity.doubt + "\n" + join(identity.system_folders, "\n"));
    }
  }
  return parse_memo(read_file(memo));
}

std::string ask(const Strings& argv) {
  return run({.argv = argv, .env = {{"LC_ALL", "C"}}, .own_group = false}).output;
}

CompilerIdentity examine_msvc(const fs::path& program) {
  std::string facts = content_of(program) + ask({to_text(program)});
  // cl.exe only drives its front and back ends.
  for (const char* part : {"c1.dll", "c1xx.dll", "c2.dll"}) facts += content_of(program.parent_path() / part);
  return {sha256(facts),
          split(get_env("INCLUDE").value_or("") + ";" + get_env("EXTERNAL_INCLUDE").value_or(""), ";"),
          doubt_about_msvc(program)};
}

CompilerIdentity examine_host_compiler(const fs::path& program) {
  if (is_msvc_driver(to_text(program))) return examine_msvc(program);
  const std::string name = to_text(program);
  std::string facts = content_of(program) + ask({name, "--version"}) + ask({name, "-dumpmachine"});
  for (const std::string helper : {"cc1", "cc1plus", "as"}) {
    const auto found = find_program(std::string(trim(ask({name, "-print-prog-name=" + helper}))));
    facts += found ? content_of(*found) : "-";
  }
  CompilerIdentity identity{sha256(facts)};
  bool listing = false;
  for (const std::string& line : split(ask({name, "-E", "-v", "-x", "c++", "-"}), "\n")) {
    if (line.starts_with("End of search list")) break;
    if (listing) identity.system_folders.push_back(line);
    listing = listing || line.starts_with("#include <...>");
  }
  return identity;
}

CompilerIdentity examine_nvcc(const fs::path& program) {
  const fs::path bin = resolved(program).parent_path();
  const fs::path root = bin.parent_path();
  const std::string extension = to_text(program.extension());
  std::string facts = ask({to_text(program), "--version"}) + content_of(bin / "nvcc.profile") +
                      content_of(root / "nvvm/libdevice/libdevice.10.bc");
  // Packages version these apart from nvcc, so its own version does not vouch for them.
  for (const char* tool : {"nvcc", "cudafe++", "cicc", "ptxas", "fatbinary", "../nvvm/bin/cicc"}) {
    facts += content_of(bin / (tool + extension));
  }
  CompilerIdentity identity{sha256(facts), {to_text(root / "include"), to_text(root / "include/cccl")}};
  std::error_code ignored;
  for (const auto& target : fs::directory_iterator(root / "targets", ignored)) {
    identity.system_folders.push_back(to_text(target.path() / "include"));
    identity.system_folders.push_back(to_text(target.path() / "include/cccl"));
  }
  return identity;
}

fs::path located(const std::string& name) {
  const auto program = find_program(name);
  if (!program)
    throw Error(Failure::system, "cannot find the compiler " + name, "install it, or add it to PATH");
  return *program;
}

/// The host compiler as nvcc chooses it: the last -ccbin, else NVCC_CCBIN, else the platform's own.
fs::path host_compiler_of(const CompileLine& line) {
  const Strings words = plan::with_nvcc_variables(line.argv, current_environment());
  const auto named = plan::option_value(words, {"-ccbin", "--compiler-bindir"});
  const std::string usual = on_windows ? "cl" : "gcc";
  const std::string name = named.value_or(get_env("NVCC_CCBIN").value_or(usual));
  return located(fs::is_directory(to_path(name)) ? name + "/" + usual : name);
}

}  // namespace

CompilerIdentity identify_compiler(const CompileLine& line, const fs::path& memo_folder) {
  const fs::path program = located(line.argv.at(0));
  const bool nvcc = line.driver == Driver::nvcc;
  CompilerIdentity identity =
      remembered(memo_folder, nvcc ? host_compiler_of(line) : program, examine_host_compiler);
  if (nvcc) {
    const CompilerIdentity device = remembered(memo_folder, program, [&](const fs::path& file) {
      CompilerIdentity examined = examine_nvcc(file);
      if (on_windows) examined.doubt = doubt_about_nvcc(file, host_compiler_of(line));
      return examined;
    });
    identity.doubt = device.doubt;  // nvcc makes its list without /showIncludes.
    identity.digest += device.digest;
    identity.system_folders.insert(identity.system_folders.end(), device.system_folders.begin(),
                                   device.system_folders.end());
  }
  for (const std::string name : steering_variables) {
    if (nvcc || !name.starts_with("NVCC_")) identity.digest += "\n" + name + "=" + get_env(name).value_or("");
  }
  identity.digest = sha256(identity.digest);
  return identity;
}

Strings known_system_folders(const fs::path& memo_folder) {
  Strings folders;
  std::error_code ignored;
  for (const auto& memo : fs::directory_iterator(memo_folder, ignored)) {
    if (memo.path().extension() != ".txt") continue;
    for (const std::string& folder : parse_memo(read_file(memo.path())).system_folders) {
      if (!has(folders, folder)) folders.push_back(folder);
    }
  }
  return folders;
}

}  // namespace cuship::release
