#include "trial/cuda_compiles.hpp"

#include "base/quoting.hpp"
#include "build/configure.hpp"
#include "init/cmake_text.hpp"

namespace cuship::trial {
namespace {

/// FindCUDA writes a script for each file, which starts by setting nvcc's path, flags and source.
Strings findcuda_command(const fs::path& script) {
  std::map<std::string, Strings> variables;
  for (const init::CmakeCall& call :
       init::cmake_calls(fs::is_regular_file(script) ? read_file(script) : "")) {
    if (call.name != "set" || call.arguments.empty()) continue;
    const std::string list = join({call.arguments.begin() + 1, call.arguments.end()}, ";");
    variables.emplace(call.arguments[0], split(replace_all(replace_all(list, "[==[", ""), "]==]", ""), ";"));
  }
  Strings argv;
  for (const char* name :
       {"CUDA_NVCC_EXECUTABLE", "nvcc_flags", "CUDA_NVCC_FLAGS", "CUDA_NVCC_FLAGS_RELEASE", "format_flag"}) {
    for (const std::string& item : variables[name])
      std::ranges::move(split(item, " "), std::back_inserter(argv));
  }
  for (const auto& [name, lead] : {std::pair("CUDA_NVCC_INCLUDE_DIRS", "-I"),
                                   {"CUDA_NVCC_COMPILE_DEFINITIONS", "-D"},
                                   {"source_file", ""}}) {
    for (const std::string& item : variables[name]) argv.push_back(lead + item);
  }
  if (!argv.empty()) argv.emplace_back("-DNVCC");
  return argv;
}

/// The compiles of CUDA files that the project runs by itself, which CMake does not list.
std::vector<compiler::CompileCommand> custom_compiles(const plan::Plan& plan) {
  const fs::path folder = plan.workspace.build();
  std::vector<compiler::CompileCommand> compiles;
  for (const std::string& line : split(replace_all(build::needed_commands(plan), " && ", "\n"), "\n")) {
    Strings argv = native_words(line);
    if (argv.size() > 2 && argv[argv.size() - 2] == "-P")
      argv = findcuda_command(folder / to_path(argv.back()));
    const auto source =
        std::ranges::find_if(argv, [](const std::string& word) { return word.ends_with(".cu"); });
    if (source != argv.end() && compiler::is_nvcc(argv[0]))
      compiles.push_back({folder, (folder / to_path(*source)).lexically_normal(), "", argv});
  }
  return compiles;
}

}  // namespace

std::vector<compiler::CompileCommand> cuda_compiles(const plan::Plan& plan,
                                                    std::vector<compiler::CompileCommand> listed) {
  std::erase_if(listed, [](const compiler::CompileCommand& command) { return !command.is_cuda(); });
  const bool has_only_custom = listed.empty();
  for (compiler::CompileCommand& compile : custom_compiles(plan)) {
    if (const auto& mode = plan.pins.compress_mode;
        has_only_custom && mode && !compiler::compress_mode_in(compile.argv))
      compile.argv.push_back("-compress-mode=" + *mode);
    if (has_only_custom &&
        !compiler::has_option(compiler::read_arguments(compile.argv), compiler::Option::architecture))
      compile.argv = compiler::with_archs(compile.argv, cuda::to_gencode_flags(plan.pins.archs));
    compile.argv = build::as_forced(plan, compile.argv);
    // The nvcc on PATH may be a script, so only a build shows which toolkit a bare name leads to.
    if (!to_path(compile.argv[0]).has_parent_path())
      compile.argv[0] = to_text(plan.facts.toolkit.value().nvcc);
    listed.push_back(std::move(compile));
  }
  return listed;
}

}  // namespace cuship::trial
