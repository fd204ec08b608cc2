// The rules about runtimes that load, and then do not work with the code that uses them.

#include <fmt/format.h>

#include "archive/entry.hpp"
#include "audit/loader/rules.hpp"
#include "audit/loader/system_libraries.hpp"
#include "base/library_name.hpp"
#include "binary/cubin.hpp"
#include "cuda/toolkits.hpp"

namespace cuship::audit {
namespace {

/// The major version of the toolkit that compiled `module`. 0 if it does not show that.
int cuda_major_of(const binary::Module& module) {
  for (const binary::Image& image : module.images) {
    if (image.toolkit) return image.toolkit->part(0);
  }
  for (const binary::Image& image : module.images) {
    const auto maker = std::ranges::find(cuda::known_toolkits(), image.ptx_isa, &cuda::ToolkitFacts::ptx_isa);
    if (image.type == binary::ImageType::ptx && maker != cuda::known_toolkits().end())
      return maker->version.part(0);
  }
  return 0;
}

bool has_own_runtime(const InventoryFile& file) { return !file.binary->needs("__cudaRegisterFatBinary"); }

using KernelUsers = std::map<std::string, std::vector<const InventoryFile*>>;

KernelUsers files_by_exported_kernel(const FileTree& tree) {
  KernelUsers users;
  for (const InventoryFile* file : tree.binaries()) {
    for (const binary::Module& module : file->binary->modules) {
      for (const std::string& kernel : module.exported_kernels) {
        if (!has(users[kernel], file)) users[kernel].push_back(file);
      }
    }
  }
  return users;
}

/// Whether a user's program may link both. Python keeps its extensions apart, and builds for different GPUs
/// or toolkits lie in folders of their own.
bool may_be_linked_together(const InventoryFile& one, const InventoryFile& other) {
  return !one.binary->python_extension && !other.binary->python_extension &&
         one.library_hash != other.library_hash &&
         archive::folder_of(one.inner_path) == archive::folder_of(other.inner_path);
}

}  // namespace

Findings check_cuda_runtimes(const LibrarySearch& search) {
  Findings findings;
  for (const LibraryRequest& request : search.requests) {
    const LibraryName runtime(request.import.name);
    const InventoryFile& file = *request.importer;
    if (runtime.stem != "cudart" || runtime.major_version() == 0 || file.binary->nvidia) continue;
    // A file with a static runtime may still be linked to a shared one that it does not use.
    if (file.binary->os != Os::windows && has_own_runtime(file)) continue;
    for (const binary::Module& module : file.binary->modules) {
      const int major = module.registered && module.has_kernels ? cuda_major_of(module) : 0;
      if (major == 0 || major == runtime.major_version()) continue;
      findings.push_back(
          {"runtime-mismatch",
           fmt::format(
               "{} has code that CUDA {} compiled, and uses {}, whose functions and structures differ",
               archive::leaf_of(file.inner_path), major, request.import.name),
           "compile and link it with one toolkit",
           {file.path},
           file.inner_path});
      break;
    }
  }
  return findings;
}

Findings check_shared_kernels(const LibrarySearch& search) {
  std::map<std::pair<const InventoryFile*, const InventoryFile*>, Strings> shared;
  for (const auto& [kernel, files] : files_by_exported_kernel(search.tree)) {
    for (std::size_t i = 0; i < files.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) shared[{files[j], files[i]}].push_back(binary::kernel_name(kernel));
    }
  }
  std::vector<std::vector<const InventoryFile*>> processes;
  for (const InventoryFile* root :
       shared.empty() ? std::vector<const InventoryFile*>{} : search.tree.binaries())
    processes.push_back(search.loaded_with(*root));
  Findings findings;
  for (const auto& [pair, kernels] : shared) {
    const InventoryFile& one = *pair.first;
    const InventoryFile& other = *pair.second;
    if (!has_own_runtime(one) && !has_own_runtime(other)) continue;
    const bool is_certain = std::ranges::any_of(
        processes, [&](const auto& files) { return has(files, &one) && has(files, &other); });
    if (!is_certain && !may_be_linked_together(one, other)) continue;
    findings.push_back(
        {Rule("shared-kernel", is_certain ? Severity::error : Severity::warning),
         fmt::format("{} and {} have a CUDA runtime each, and both export {}; {}, one's launch goes through "
                     "the other's runtime and is lost",
                     one.inner_path, other.inner_path, first_few(kernels, 2),
                     is_certain ? "as they are loaded together" : "in a program that links both"),
         "compile with -Xcompiler=-fvisibility=hidden, or link with -Wl,-Bsymbolic or -cudart=shared",
         {other.path},
         other.inner_path});
  }
  return findings;
}

Findings check_tensorrt_builder(const LibrarySearch& search) {
  const auto is_shipped = [&](std::string_view glob) {
    const auto matches = [&](const std::string& path) { return glob_match(glob, LibraryName(path).stem); };
    return std::ranges::any_of(search.tree.binaries(), matches, &InventoryFile::inner_path) ||
           std::ranges::any_of(search.options.companion, matches);
  };
  const auto is_declared = [](const std::string& glob) { return contains(glob, "nvinfer_builder_resource"); };
  if (!is_shipped("nvinfer") || is_shipped("nvinfer_builder_resource*") ||
      std::ranges::any_of(search.options.external, is_declared))
    return {};
  for (const InventoryFile* file : search.tree.binaries()) {
    if (!file->binary->needs("createInferBuilder_INTERNAL")) continue;
    return {{Rule("missing-part", search.reliance()),
             archive::leaf_of(file->inner_path) +
                 " builds TensorRT engines, for which nvinfer opens nvinfer_builder_resource at run time, "
                 "and the release lacks that",
             "ship TensorRT's nvinfer_builder_resource libraries in the same folder as nvinfer",
             {file->path},
             "nvinfer_builder_resource"}};
  }
  return {};
}

Findings check_debug_runtime(const LibrarySearch& search) {
  Findings findings;
  for (const InventoryFile* file : search.tree.binaries()) {
    Strings names;
    for (const binary::Import& import : file->binary->imports) {
      if (is_debug_runtime(import.name)) names.push_back(import.name);
    }
    if (names.empty() || is_debug_runtime(archive::leaf_of(file->inner_path))) continue;
    findings.push_back(
        {"debug-runtime",
         fmt::format("{} needs Visual C++'s debug runtime ({}), which only Visual Studio installs and which "
                     "may not be redistributed",
                     archive::leaf_of(file->inner_path), join(names, ", ")),
         "link the release runtime: build as Release or RelWithDebInfo, with /MD or /MT in place of /MDd",
         {file->path},
         file->inner_path});
  }
  return findings;
}

}  // namespace cuship::audit
