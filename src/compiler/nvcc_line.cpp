#include "compiler/nvcc_line.hpp"

#include <set>

#include "base/error.hpp"
#include "base/quoting.hpp"
#include "compiler/clang_line.hpp"
#include "cuda/arch_syntax.hpp"

namespace cuship::compiler {
namespace {

Strings with_arch_flags(Arguments arguments, const Strings& flags) {
  std::erase_if(arguments, [](const Argument& argument) { return argument.has(Option::architecture); });
  Strings words = words_of(arguments);
  words.insert(words.end(), flags.begin(), flags.end());
  return words;
}

}  // namespace

bool is_nvcc(const std::string& program) { return lower(to_text(to_path(program).stem())) == "nvcc"; }

Driver syntax_of(const Strings& argv) {
  return std::ranges::any_of(argv, is_nvcc) ? Driver::nvcc : Driver::gcc_like;
}

Strings with_nvcc_variables(Strings argv, const Environment& environment) {
  if (!clang_command_in(argv).empty()) return argv;
  for (const std::string name : nvcc_variables) {
    if (!environment.contains(name)) continue;
    const Strings words = native_words(environment.at(name));
    argv.insert(name == "NVCC_APPEND_FLAGS" || argv.empty() ? argv.end() : argv.begin() + 1, words.begin(),
                words.end());
  }
  return argv;
}

cuda::ArchList archs_in(const Strings& argv, const std::optional<Version>& toolkit) {
  if (!clang_command_in(argv).empty()) return clang_archs_in(argv);
  Arguments arguments = read_arguments(argv);
  std::erase_if(arguments, [](const Argument& argument) { return !argument.has(Option::architecture); });
  return cuda::archs_of_flags(words_of(arguments), toolkit);
}

Strings arch_names_in(const Strings& argv) {
  return has(device_passes_of(argv), "") ? Strings{} : to_strings(archs_in(argv));
}

Strings device_passes_of(const Strings& argv) {
  std::set<std::string> sources;
  try {
    for (const cuda::ArchEntry& entry : archs_in(argv)) sources.insert(to_string(entry.source));
  } catch (const Error&) {
    return {""};  // It is `native`, or a mistake that nvcc will report.
  }
  return sources.empty() ? Strings{""} : Strings(sources.begin(), sources.end());
}

Strings with_archs(const Strings& argv, const Strings& gencode_flags) {
  const bool clang = !clang_command_in(argv).empty();
  const Arguments arguments = read_arguments(argv, clang ? Driver::gcc_like : Driver::nvcc);
  const auto suits_no_list = [](const Argument& argument) {
    return argument.has(Option::makes_one_image) || argument.is("-E") || argument.is("-cuda") ||
           (argument.has(Option::architecture) && contains(argument.value, "lto_"));
  };
  if (gencode_flags.empty() || std::ranges::any_of(arguments, suits_no_list)) return argv;
  return with_arch_flags(arguments,
                         clang ? to_clang_flags(cuda::archs_of_flags(gencode_flags)) : gencode_flags);
}

Strings with_arch_of_image(const Strings& argv, const Strings& gencode_flags) {
  const Arguments arguments = read_arguments(argv, syntax_of(argv));
  const cuda::ArchList list = cuda::list_of(cuda::targets_of(cuda::archs_of_flags(gencode_flags)));
  if (list.size() != 1 || !has_option(arguments, Option::makes_one_image)) return argv;
  const std::string lead = syntax_of(argv) != Driver::nvcc   ? "--cuda-gpu-arch=sm_"
                           : has_option(arguments, "-cubin") ? "-arch=sm_"
                                                             : "-arch=compute_";
  return with_arch_flags(arguments, {lead + to_string(list.front().arch)});
}

Strings with_host_compiler(const Strings& argv, const std::string& compiler) {
  if (compiler.empty() || syntax_of(argv) != Driver::nvcc) return argv;
  Arguments arguments = read_arguments(argv);
  for (Argument& argument : arguments) {
    if (argument.is("-ccbin")) argument.set_value(compiler);
  }
  return words_of(arguments);
}

std::optional<std::string> compress_mode_in(const Strings& argv) {
  Arguments arguments = read_arguments(argv);
  for (const Argument& argument : Arguments(arguments)) {
    // fatbinary takes the same two options, as in `-Xfatbin -compress-mode=speed`.
    if (!argument.is("-Xfatbin") || argument.words.size() == 1) continue;
    for (Argument& passed : read_arguments({argument.value})) arguments.push_back(std::move(passed));
  }
  return has_option(arguments, "-no-compress") ? "none" : option_value(arguments, "-compress-mode");
}

bool allows_unsupported_compiler(const Strings& argv) {
  return has_option(read_arguments(argv), "-allow-unsupported-compiler");
}

std::optional<int> nvcc_threads_in(const Strings& argv) {
  const auto number = parse_integer(option_value(read_arguments(argv), "-t").value_or(""));
  return number ? std::optional(static_cast<int>(std::clamp<std::int64_t>(*number, 0, 1024))) : std::nullopt;
}

Strings without_nvcc_threads(const Strings& argv) {
  Arguments arguments = read_arguments(argv);
  std::erase_if(arguments, [](const Argument& argument) { return argument.is("-t"); });
  return words_of(arguments);
}

}  // namespace cuship::compiler
