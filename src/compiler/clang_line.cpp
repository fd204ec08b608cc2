#include "compiler/clang_line.hpp"

#include <mutex>

#include "base/process.hpp"
#include "compiler/nvcc_line.hpp"

namespace cuship::compiler {
namespace {

cuda::Arch arch_named(const std::string& name) {
  const auto arch = name.starts_with("sm_") ? cuda::parse_arch(name.substr(3)) : std::nullopt;
  if (!arch)
    throw Error(Failure::input, "Clang is asked for the architecture " + name, "name one such as sm_80");
  return *arch;
}

bool adds_ptx_unasked(const std::string& clang, const fs::path& folder) {
  static std::mutex asking;
  static std::map<std::string, bool> answers;
  const std::scoped_lock lock(asking);
  const auto [answer, is_new] = answers.try_emplace(clang, false);
  if (!is_new) return answer->second;
  try {
    const std::string commands = run({.argv = {clang, "-###", "-c", "-x", "cuda", "-nocudainc", "-nocudalib",
                                               "--cuda-gpu-arch=sm_80", "-"},
                                      .folder = folder})
                                     .output;
    answer->second = contains(commands, "kind=ptx") || contains(commands, "profile=compute_");
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;  // Otherwise no PTX is counted on.
  }
  return answer->second;
}

}  // namespace

bool is_clang(const std::string& program) {
  const Strings parts = split(replace_all(lower(to_text(to_path(program).filename())), ".exe", ""), "-");
  return !program.starts_with('-') && (has(parts, "clang") || has(parts, "clang++")) && !has(parts, "cl");
}

Strings clang_command_in(const Strings& argv) {
  if (argv.empty() || argv.front().starts_with('-') || std::ranges::any_of(argv, is_nvcc)) return {};
  if (is_clang(argv.front())) return argv;
  return argv.size() > 1 && is_clang(argv[1]) ? Strings(argv.begin() + 1, argv.end()) : Strings{};
}

bool is_clang_cuda(const Strings& argv, const fs::path& source) {
  if (clang_command_in(argv).empty() || has(argv, "--cuda-host-only")) return false;
  const auto language = option_value(read_arguments(argv, Driver::gcc_like), "-x");
  return language ? language == "cuda" : source.extension() == ".cu";
}

cuda::ArchList clang_archs_in(const Strings& argv) {
  const Arguments arguments = read_arguments(argv, Driver::gcc_like);
  cuda::ArchList list;
  for (const Argument& argument : arguments) {
    if (!argument.is("--offload-arch") && !argument.is("--no-offload-arch")) continue;
    for (const std::string& name : argument.values()) {
      std::erase_if(list, [&](const cuda::ArchEntry& entry) {
        return name == "all" || entry.arch == arch_named(name);
      });
      if (argument.is("--offload-arch")) list.push_back({arch_named(name), true, false, arch_named(name)});
    }
  }
  for (const Argument& argument : arguments) {
    if (!argument.is("--cuda-include-ptx") && !argument.is("--no-cuda-include-ptx")) continue;
    for (cuda::ArchEntry& entry : list) {
      if (argument.value == "all" || argument.value == "sm_" + to_string(entry.arch))
        entry.ptx = argument.is("--cuda-include-ptx");
    }
  }
  return list;
}

cuda::ArchList as_clang_makes(const cuda::ArchList& list) {
  cuda::ArchList made = list;
  for (cuda::ArchEntry& entry : made) entry = {entry.arch, true, entry.ptx, entry.arch};
  return cuda::list_of(cuda::targets_of(made));
}

Strings to_clang_flags(const cuda::ArchList& list) {
  Strings flags;
  for (const cuda::ArchEntry& entry : as_clang_makes(list)) {
    const std::string name = "sm_" + to_string(entry.arch);
    flags.push_back("--cuda-gpu-arch=" + name);
    flags.push_back((entry.ptx ? "--cuda-include-ptx=" : "--no-cuda-include-ptx=") + name);
  }
  return flags;
}

Strings with_ptx_default(Strings argv, const fs::path& folder) {
  const auto clang = argv.end() - std::ssize(clang_command_in(argv));
  if (clang != argv.end() && adds_ptx_unasked(*clang, folder))
    argv.insert(clang + 1, "--cuda-include-ptx=all");
  return argv;
}

}  // namespace cuship::compiler
