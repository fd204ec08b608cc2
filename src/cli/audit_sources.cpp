#include "cli/audit_sources.hpp"

#include "audit/gates/gate_search.hpp"
#include "base/error.hpp"
#include "cuda/toolkits.hpp"
#include "host/machine.hpp"

namespace cuship::cli {
namespace {

/// The source folder that CMake recorded beside the compile commands, or else the current one.
fs::path source_of_compile_commands(const fs::path& file) {
  const fs::path cache = file.parent_path() / "CMakeCache.txt";
  for (const std::string& line : split(fs::exists(cache) ? read_file(cache) : "", "\n")) {
    if (line.starts_with("CMAKE_HOME_DIRECTORY:")) return to_path(line.substr(line.find('=') + 1));
  }
  return fs::current_path();
}

cuda::ArchList commonest_list(const std::vector<compiler::CompileCommand>& commands,
                              const std::optional<Version>& toolkit) {
  std::map<Strings, std::size_t> counts;
  cuda::ArchList commonest;
  for (const compiler::CompileCommand& command : commands) {
    if (!command.is_cuda()) continue;
    const cuda::ArchList list = compiler::archs_in(command.argv, toolkit);
    if (++counts[to_strings(list)] > counts[to_strings(commonest)]) commonest = list;
  }
  return commonest;
}

/// A list that has 120a and no 120 may have been rewritten so by the project, which would do it again.
std::vector<cuda::Arch> perhaps_rewritten(const cuda::ArchList& compiled) {
  cuda::ArchList plain = compiled;
  for (cuda::ArchEntry& entry : plain) entry.arch.suffix = cuda::Suffix::none;
  return audit::rewritten_archs(plain, compiled);
}

}  // namespace

AuditedSources read_compile_commands_option(const Arguments& arguments, audit::Request& request,
                                            bool takes_list) {
  if (!arguments.flag("--compile-commands")) return {};
  fs::path file = to_path(arguments.value("--compile-commands").value());
  if (fs::is_directory(file)) file /= "compile_commands.json";
  const std::vector<compiler::CompileCommand> commands = compiler::read_compile_commands(file);
  if (std::ranges::none_of(commands, &compiler::CompileCommand::is_cuda)) {
    throw Error(Failure::input, "none of these commands runs nvcc or Clang on a CUDA file",
                "configure the project with its CUDA part switched on", {to_text(file)});
  }
  const bool has_other_list = takes_list && !request.archs.empty();
  if (takes_list && !has_other_list) request.archs = commonest_list(commands, request.cuda);

  AuditedSources sources{.options = {source_of_compile_commands(file), {}, host::probe_resources().cores},
                         .findings = audit::check_native_cpu(commands)};
  const fs::path& root = sources.options.source_root;
  sources.files = audit::cuda_files_of(commands, root, {}, request.archs);
  for (audit::CudaFile& each : sources.files) {
    for (const cuda::Arch arch : perhaps_rewritten(each.archs)) {
      if (!has(request.unbuildable, arch)) request.unbuildable.push_back(arch);
    }
    if (!has_other_list) continue;
    sources.has_other_lists |=
        cuda::list_of(cuda::targets_of(each.archs)) != cuda::list_of(cuda::targets_of(request.archs));
    each.archs = request.archs;
  }
  if (takes_list) audit::add_other_lists(request, sources.files, true);
  if (!takes_list) request.provenance = {audit::origins_of(sources.files)};

  audit::Gates found = audit::find_gates(commands, root, {}, sources.options.threads);
  std::ranges::copy_if(request.gates.list, std::back_inserter(found.list),
                       [](const audit::Gate& gate) { return gate.location.file.empty(); });
  request.gates =
      audit::compare_architectures(std::move(found), sources.files, request.gpus, sources.options);
  return sources;
}

std::optional<audit::Suggestion> suggestion_for(const audit::Request& request, const AuditedSources& sources,
                                                const Arguments& arguments) {
  if (!arguments.flag("--suggest")) return std::nullopt;
  if (request.gpus.empty() || !request.cuda) {
    throw Error(Failure::input, "--suggest needs the GPUs to serve and the toolkit's version",
                "add --gpus and --cuda, as in: cuship audit --suggest --gpus T4,A100,H100 --cuda 13.0");
  }
  return audit::suggest_for_sources(request, !arguments.flag("--no-jit"), sources.files, sources.options);
}

}  // namespace cuship::cli
