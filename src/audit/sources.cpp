#include "audit/sources.hpp"

#include <fmt/format.h>

#include "audit/acceptance.hpp"
#include "audit/suggest.hpp"
#include "base/error.hpp"
#include "base/mapped_file.hpp"
#include "binary/nvidia_marks.hpp"
#include "compiler/compile_line.hpp"

namespace cuship::audit {
namespace {

cuda::ArchList in_order(const cuda::ArchList& list) { return cuda::list_of(cuda::targets_of(list)); }

bool has_own_list(const CudaFile& file, const std::vector<config::FileArchs>& lists) {
  return std::ranges::any_of(
      lists, [&](const config::FileArchs& own) { return matches_path_end(own.file, file.name); });
}

/// The promised GPUs for which nothing has been compared that they would run with `list`.
std::vector<int> gpus_not_compared(const Request& request, const cuda::ArchList& list) {
  const std::vector<cuda::Target> targets = cuda::targets_of(list);
  std::vector<int> gpus = request.gpus;
  std::erase_if(gpus, [&](int gpu) {
    const auto substitution = substitution_on(gpu, targets);
    return !substitution || request.gates.compared.contains(*substitution);
  });
  return gpus;
}

}  // namespace

Strings marks_in(const fs::path& file) {
  Strings marks;
  try {
    const MappedFile mapped(file);
    const auto contents =
        binary::read_binary(mapped.bytes(), {.depth = binary::Depth::headers, .marks = true});
    for (const binary::Module& module : contents.value_or(binary::Binary{}).modules) {
      if (module.registered && module.linkage != binary::Linkage::linked) marks.push_back(module.mark);
    }
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;
  }
  return marks;
}

std::set<std::string> marks_of_nvidia_among(std::set<std::string> marks,
                                            const std::vector<fs::path>& folders) {
  std::multimap<std::uintmax_t, fs::path> libraries;  // The usual one, cudadevrt, is among the smallest.
  std::error_code unreadable;
  for (const fs::path& folder : folders) {
    for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
      if (binary::is_nvidia_archive(to_text(entry.path())))
        libraries.emplace(entry.file_size(unreadable), entry.path());
    }
  }
  std::set<std::string> found;
  for (const auto& [size, library] : libraries) {
    for (const std::string& mark : marks.empty() ? Strings{} : marks_in(library)) {
      if (marks.erase(mark) > 0) found.insert(mark);
    }
  }
  return found;
}

Origins origins_of(const std::vector<CudaFile>& files) {
  Origins origins;
  for (const CudaFile& file : files) {
    for (const std::string& mark : marks_in(compiler::code_file_of(file.command)))
      origins[mark].insert(file.name);
  }
  return origins;
}

void add_other_lists(Request& request, const std::vector<CudaFile>& files, bool required) {
  const std::vector<config::FileArchs> declared = request.file_archs;
  for (const CudaFile& file : files) {
    if (in_order(file.archs) != in_order(request.archs) && !has_own_list(file, declared))
      request.file_archs.push_back({file.name, file.archs, required});
  }
}

Findings check_native_cpu(const std::vector<compiler::CompileCommand>& commands) {
  Strings files;
  std::string option;
  for (const compiler::CompileCommand& command : commands) {
    const auto found = compiler::native_cpu_option(command.argv);
    if (!found) continue;
    option = *found;
    files.push_back(to_text(command.file.filename()));
  }
  if (files.empty()) return {};
  std::ranges::sort(files);
  Finding finding{
      "native-cpu",
      fmt::format("{} suits {} to the CPU that builds them, and other CPUs may lack its instructions: {}",
                  option, count_of(files.size(), "file"), first_few(files, 3)),
      "turn off the project's option for that, or name a level such as -march=x86-64-v3"};
  finding.modules = files;
  return {finding};
}

Suggestion suggest_for_sources(Request request, bool allow_jit, std::vector<CudaFile> files,
                               const ComparisonOptions& options) {
  // A file with a list of its own would keep it.
  std::erase_if(files, [&](const CudaFile& file) { return has_own_list(file, request.file_archs); });
  while (true) {
    Suggestion suggestion = suggest(request, allow_jit);
    const std::size_t known = request.gates.compared.size();
    for (const cuda::ArchList& list : {suggestion.archs, suggestion.native_archs}) {
      for (CudaFile& file : files) file.archs = list;
      request.gates = compare_architectures(request.gates, files, gpus_not_compared(request, list), options);
    }
    if (request.gates.compared.size() == known) return suggestion;
  }
}

std::vector<cuda::Arch> rewritten_archs(const cuda::ArchList& asked, const cuda::ArchList& compiled) {
  std::vector<cuda::Arch> rewritten;
  for (const cuda::ArchEntry& entry : asked) {
    const auto has_its_number = [&](const cuda::ArchEntry& other) {
      return other.arch.number == entry.arch.number;
    };
    if (std::ranges::any_of(compiled, has_its_number) && !has(compiled, entry.arch, &cuda::ArchEntry::arch))
      rewritten.push_back(entry.arch);
  }
  return rewritten;
}

}  // namespace cuship::audit
