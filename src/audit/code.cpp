#include "audit/code.hpp"

#include <fmt/format.h>

#include <set>

#include "audit/acceptance.hpp"
#include "base/library_name.hpp"
#include "binary/nvidia_marks.hpp"
#include "cuda/gpus.hpp"
#include "cuda/toolkits.hpp"

namespace cuship::audit {
namespace {

/// The oldest known release that could have made `image`.
std::optional<Version> oldest_maker(const binary::Image& image) {
  if (image.toolkit) return image.toolkit;
  for (const cuda::ToolkitFacts& facts : cuda::known_toolkits()) {
    if (has(facts.targets, image.arch) && facts.ptx_isa >= image.ptx_isa) return facts.version;
  }
  return image.type == binary::ImageType::ptx ? std::optional(cuda::known_toolkits().back().version)
                                              : std::nullopt;
}

/// The major version in the name of CUDA's runtime or cuBLAS: libcudart.so.13, cublas64_13.dll.
std::optional<Version> version_in_library_name(const std::string& name) {
  const LibraryName library(name);
  if (!has(Strings{"cudart", "cublas", "cublaslt"}, library.stem) || library.major_version() < 10)
    return std::nullopt;
  return Version{{library.major_version(), 0}};
}

Fatbin fatbin_of(const binary::Module& module, const Code& code) {
  Fatbin fatbin;
  for (const binary::Image& image : module.images) {
    const auto target = binary::target_of(image);
    if (image.type == binary::ImageType::lto_ir) fatbin.lto.push_back(image.arch);
    if (image.type == binary::ImageType::unknown) fatbin.has_unknown_kinds = true;
    if (target) fatbin.add(*target, binary::driver_need_of(image, code.toolkit, code.os));
  }
  // A program can link LTO IR that it keeps as data by itself.
  fatbin.has_unknown_kinds |= !module.registered && !fatbin.lto.empty();
  return fatbin;
}

std::string module_name(const binary::Module& module) {
  if (!module.member.empty()) return module.member;
  return module.name.empty() ? fmt::format("the one at offset {:#x}", module.offset) : module.name;
}

/// The module itself or, for a device link, its parts.
std::vector<const binary::Module*> compiled_parts_of(const binary::Module& module,
                                                     const binary::Binary& contents) {
  if (module.parts.empty()) return {&module};
  std::vector<const binary::Module*> parts;
  parts.reserve(module.parts.size());
  for (const std::size_t part : module.parts) parts.push_back(&contents.modules.at(part));
  return parts;
}

/// Names `set` after the CUDA files of `module`, if those of all its kernels are known.
void note_origins(ModuleSet& set, const binary::Module& module, const binary::Binary& contents,
                  const Provenance& provenance) {
  std::set<std::string> files;
  bool knows_kernels = true;
  for (const binary::Module* part : compiled_parts_of(module, contents)) {
    if (const auto found = provenance.origins.find(part->mark); found != provenance.origins.end()) {
      files.insert(found->second.begin(), found->second.end());
    } else if (!provenance.nvidia_marks.contains(part->mark)) {
      set.is_accounted_for = false;
      knows_kernels = knows_kernels && !part->has_kernels;
    }
  }
  set.named_by_file = knows_kernels && !files.empty();
  set.names = set.named_by_file ? Strings(files.begin(), files.end()) : Strings{module_name(module)};
}

ModuleSet set_of(const binary::Module& module, const binary::Binary& contents, const Code& code,
                 const Request& request) {
  ModuleSet set{.fatbin = fatbin_of(module, code)};
  note_origins(set, module, contents, request.provenance);
  set.bare = module.bare && !module.registered;
  for (const std::size_t part : module.parts) {
    Fatbin fatbin = fatbin_of(contents.modules.at(part), code);
    fatbin.is_nvidias = request.provenance.nvidia_marks.contains(contents.modules[part].mark);
    if (!has(set.parts, fatbin)) set.parts.push_back(fatbin);
  }
  for (const binary::Image& image : module.images) {
    if (binary::target_of(image)) set.counts.push_back(image.count.value_or(binary::KernelCount{1}));
  }
  for (const config::FileArchs& files : request.file_archs) {
    if (set.declared == nullptr && names_all(files.file, set.names)) set.declared = &files;
  }
  for (const config::Acceptance& acceptance : request.accept) {
    if (!acceptance.file.empty() && names_all(acceptance.file, set.names))
      set.acceptances.push_back(&acceptance);
  }
  return set;
}

void add_modules(ModuleSets& sets, ModuleSet added) {
  const auto kind = [](const ModuleSet& set) {
    return std::tie(set.fatbin, set.parts, set.named_by_file, set.is_accounted_for, set.declared,
                    set.acceptances, set.bare);
  };
  const auto set = std::ranges::find(sets, kind(added), kind);
  if (set == sets.end()) return sets.push_back(std::move(added));
  set->size += added.size;
  set->names.insert(set->names.end(), added.names.begin(), added.names.end());
  for (std::size_t i = 0; i < added.counts.size(); ++i) set->counts[i] += added.counts[i];
}

/// Programs that pick a cubin for the GPU name each after its architecture, as in attention_sm80.
std::string name_for_any_gpu(const binary::Module& module) {
  std::string name = module.name;
  for (const binary::Image& image : module.images) {
    for (const std::string lead : {"sm", "sm_"})
      name = replace_all(name, lead + std::to_string(image.arch.number), lead);
  }
  return name;
}

/// A file under `dispatching` may hold only one set of kernels. The program then picks among several such
/// files, so they are judged as a group.
std::string group_of(const Code& code, const Request& request, const std::string* dispatching) {
  for (const std::string& glob : request.alternatives) {
    if (matches_path_end(glob, code.path)) return glob;
  }
  if (dispatching == nullptr || code.alternatives.size() != 1) return {};
  return *dispatching + ": " + join(code.alternatives.front().names, ", ");
}

Fatbin planned_fatbin(const cuda::ArchList& archs, const Request& request) {
  const cuda::ToolkitFacts* facts = request.cuda ? cuda::find_toolkit_facts(*request.cuda) : nullptr;
  Fatbin fatbin;
  for (const cuda::Target& target : cuda::targets_of(archs)) {
    // A target that the toolkit cannot compile covers no GPU.
    if (facts != nullptr && !(has(facts->targets, target.arch) && has(facts->targets, target.source)))
      continue;
    fatbin.add(target, planned_need(target, request));
  }
  return fatbin;
}

}  // namespace

void Fatbin::add(const cuda::Target& target, cuda::DriverNeed need) {
  targets.push_back(target);
  needs.push_back(need);
}

cuda::DriverNeed planned_need(const cuda::Target& target, const Request& request) {
  const bool zstd = request.compress_mode == "size" ||
                    (request.compress_mode == "balance" && target.kind == cuda::ImageKind::ptx);
  return cuda::driver_need(target.kind, request.cuda, std::nullopt, zstd, request.os);
}

bool ModuleSet::is_excused_on(int gpu) const {
  if (declared != nullptr && !declared->required &&
      !cuda::choose_image(cuda::targets_of(declared->archs), gpu))
    return true;
  return std::ranges::any_of(acceptances, [&](const config::Acceptance* acceptance) {
    return acceptance->rule == "gpu-uncovered" &&
           (acceptance->gpus.empty() || has(acceptance->gpus, cuda::capability_text(gpu)));
  });
}

std::vector<const ModuleSet*> Code::all_sets() const {
  std::vector<const ModuleSet*> sets;
  const auto add = [&](const ModuleSets& more) {
    for (const ModuleSet& set : more) sets.push_back(&set);
  };
  add(required);
  add(alternatives);
  std::ranges::for_each(loaded, add);
  return sets;
}

std::optional<Version> toolkit_of(const binary::Binary& file) {
  std::optional<Version> newest = version_in_library_name(file.soname);
  for (const binary::Import& import : file.imports)
    newest = std::max(newest, version_in_library_name(import.name));
  for (const binary::Module& module : file.modules) {
    for (const binary::Image& image : module.images) newest = std::max(newest, oldest_maker(image));
  }
  return newest;
}

bool is_vendor_library(const InventoryFile& file, const Request& request) {
  const binary::Binary& contents = file.binary.value();
  const bool by_name =
      contents.role == binary::Role::static_library && binary::is_nvidia_archive(file.inner_path);
  return (contents.nvidia || by_name) &&
         std::ranges::none_of(contents.modules, [&](const binary::Module& module) {
           return module.has_kernels && request.provenance.origins.contains(module.mark);
         });
}

Code code_of_list(const Request& request) {
  Code code{"", false, request.cuda, request.os, request.cpu ? std::string(to_string(*request.cpu)) : ""};
  code.required = {{.fatbin = planned_fatbin(request.archs, request), .names = {""}}};
  for (const config::FileArchs& files : request.file_archs) {
    const auto same_list = std::ranges::find_if(code.required, [&](const ModuleSet& set) {
      return set.declared != nullptr && set.declared->archs == files.archs && !files.required;
    });
    if (same_list != code.required.end()) {
      same_list->names.push_back(files.file);
    } else {
      code.required.push_back(
          {.fatbin = planned_fatbin(files.archs, request), .names = {files.file}, .declared = &files});
    }
  }
  return code;
}

Code code_of_file(const InventoryFile& file, const Request& request) {
  const binary::Binary& contents = file.binary.value();
  Code code{file.path, is_vendor_library(file, request)};
  code.toolkit = std::max(toolkit_of(contents), code.vendor ? std::nullopt : request.cuda);
  code.os = contents.os.value_or(request.os);
  code.cpu = contents.cpu;
  const auto glob = std::ranges::find_if(
      request.dispatching, [&](const std::string& each) { return matches_path_end(each, file.path); });
  const std::string* dispatching = glob == request.dispatching.end() ? nullptr : &*glob;

  // NVIDIA's libraries keep odd pieces for older GPUs as data, which do not make the library run there.
  const bool registered_only =
      code.vendor && std::ranges::any_of(contents.modules, [](const binary::Module& module) {
        return module.registered && module.has_kernels;
      });
  std::set<std::size_t> linked_in;
  for (const binary::Module& module : contents.modules)
    linked_in.insert(module.parts.begin(), module.parts.end());
  std::map<std::string, ModuleSets> loaded;
  for (std::size_t i = 0; i < contents.modules.size(); ++i) {
    const binary::Module& module = contents.modules[i];
    const auto has_kernels = [&](std::size_t index) { return contents.modules.at(index).has_kernels; };
    if (linked_in.contains(i) || (registered_only && !module.registered) ||
        !(module.has_kernels || std::ranges::any_of(module.parts, has_kernels)))
      continue;
    ModuleSets& sets = code.vendor || dispatching != nullptr ? code.alternatives
                       : module.registered                   ? code.required
                                                             : loaded[name_for_any_gpu(module)];
    add_modules(sets, set_of(module, contents, code, request));
  }
  for (auto& [kernel, sets] : loaded) code.loaded.push_back(std::move(sets));
  code.group = group_of(code, request, dispatching);
  return code;
}

}  // namespace cuship::audit
