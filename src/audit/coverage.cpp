#include "audit/coverage.hpp"

#include <fmt/core.h>

#include <set>
#include <tuple>

#include "audit/acceptance.hpp"
#include "binary/nvidia_libraries.hpp"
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
  const std::string stem = binary::library_stem(name);
  if (stem != "cudart" && stem != "cublas" && stem != "cublaslt") return std::nullopt;
  const auto at = name.find(".so.") != std::string::npos ? name.find(".so.") + 4 : name.rfind('_') + 1;
  const auto major = parse_integer(name.substr(at, 2));
  return major && *major >= 11 ? std::optional(Version{{static_cast<int>(*major), 0}}) : std::nullopt;
}

/// The newest toolkit that the file shows any sign of. Its runtime sets the driver for every module.
std::optional<Version> toolkit_of(const binary::Binary& file) {
  std::optional<Version> newest = version_in_library_name(file.soname);
  for (const binary::Import& import : file.imports)
    newest = std::max(newest, version_in_library_name(import.name));
  for (const binary::Module& module : file.modules) {
    for (const binary::Image& image : module.images) newest = std::max(newest, oldest_maker(image));
  }
  return newest;
}

Fatbin fatbin_of(const binary::Module& module, const Code& code) {
  Fatbin fatbin;
  for (const binary::Image& image : module.images) {
    const auto target = binary::target_of(image);
    if (image.type == binary::ImageType::lto_ir) fatbin.lto.push_back(image.arch);
    if (!target) continue;
    const bool is_ptx = target->kind == cuda::ImageKind::ptx;
    fatbin.add(*target, cuda::driver_need(target->kind, code.toolkit,
                                          is_ptx ? std::optional(image.ptx_isa) : std::nullopt,
                                          image.codec == binary::Codec::zstd, code.os));
  }
  return fatbin;
}

std::string module_name(const binary::Module& module) {
  if (!module.member.empty()) return module.member;
  return module.name.empty() ? fmt::format("the one at offset {:#x}", module.offset) : module.name;
}

void add_modules(std::vector<ModuleSet>& sets, ModuleSet added) {
  for (ModuleSet& set : sets) {
    if (set.fatbin == added.fatbin && set.parts == added.parts)
      return set.names.push_back(added.names.front());
  }
  sets.push_back(std::move(added));
}

Load load_fatbin(const Fatbin& fatbin, int gpu) {
  const auto chosen = cuda::choose_image(fatbin.targets, gpu);
  if (!chosen) return {};
  const cuda::Target& image = fatbin.targets[*chosen];
  return {nullptr,
          image.kind == cuda::ImageKind::cubin ? Status::native : Status::jit,
          image,
          fatbin.needs[*chosen],
          {image.source}};
}

/// With no linked image for the GPU, the driver links the parts again, and needs an image of each.
Load relink(const std::vector<Fatbin>& parts, int gpu) {
  Load whole{nullptr, parts.empty() ? Status::none : Status::native};
  for (const Fatbin& part : parts) {
    const Load load = load_fatbin(part, gpu);
    if (!load.image) return {};
    if (!whole.image || load.image->source < whole.image->source) whole.image = load.image;
    if (load.status == Status::jit) whole.status = Status::jit;
    whole.need = std::max(whole.need, load.need);
    whole.sources.push_back(load.image->source);
  }
  return whole;
}

/// What a part was compiled for, as a device link for `linked` would have taken it.
std::optional<cuda::Arch> source_of_part(const Fatbin& part, cuda::Arch linked) {
  if (const auto image = load_fatbin(part, linked.number).image) return image->source;
  std::optional<cuda::Arch> newest;
  for (const cuda::Arch arch : part.lto) {
    if (arch.number <= linked.number) newest = std::max(newest, std::optional(arch));
  }
  return newest;
}

/// A stray module among thousands is not support for a GPU: cuBLASLt has one with PTX that any GPU could
/// load.
bool is_token_support(const Code& code, int gpu) {
  std::size_t all = 0;
  std::size_t usable = 0;
  for (const ModuleSet& modules : code.alternatives) {
    all += modules.names.size();
    if (cuda::choose_image(modules.fatbin.targets, gpu) || relink(modules.parts, gpu).image)
      usable += modules.names.size();
  }
  return code.vendor && usable * 200 < all;
}

Load load_modules(const ModuleSet& modules, int gpu, std::optional<int> driver) {
  Load load = load_fatbin(modules.fatbin, gpu);
  if (!load.image) {
    load = relink(modules.parts, gpu);
  } else {
    // A linked cubin is made of its parts' code, which may be older than it says.
    for (const Fatbin& part : modules.parts) {
      const auto source = source_of_part(part, load.image->arch);
      if (!source || source->number >= load.image->arch.number) continue;
      load.sources.push_back(*source);
      load.image->source = std::min(load.image->source, *source);
    }
  }
  if (driver && load.need.driver > *driver) {
    load.status = Status::none;
    load.sources.clear();
  }
  load.modules = &modules;
  return load;
}

/// Greater is worse.
auto badness(Status status, const std::optional<cuda::Target>& image) {
  return std::tuple(status, !image, image ? -image->source.number : 0,
                    image && image->source.suffix == cuda::Suffix::none);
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

Code code_of_list(const Request& request) {
  const cuda::ToolkitFacts* facts = request.cuda ? cuda::find_toolkit_facts(*request.cuda) : nullptr;
  ModuleSet modules{{}, {}, {""}};
  for (const cuda::Target& target : cuda::targets_of(request.archs)) {
    // What the toolkit cannot compile covers nothing.
    if (facts != nullptr && !(has(facts->targets, target.arch) && has(facts->targets, target.source)))
      continue;
    modules.fatbin.add(target, planned_need(target, request));
  }
  return {"", false, request.cuda, request.os, {modules}, {}};
}

Code code_of_file(const InventoryFile& file, const Request& request) {
  const binary::Binary& contents = file.binary.value();
  Code code{file.path};
  code.vendor =
      binary::find_nvidia_library(contents.soname.empty() ? file.inner_path : contents.soname) != nullptr;
  code.toolkit = std::max(toolkit_of(contents), code.vendor ? std::nullopt : request.cuda);
  code.os = contents.os.value_or(request.os);
  const bool dispatches =
      code.vendor || std::any_of(request.dispatching.begin(), request.dispatching.end(),
                                 [&](const std::string& glob) { return matches_path_end(glob, file.path); });

  // NVIDIA's libraries keep odd pieces for older GPUs as data, which do not make the library run there.
  const bool registered_only = code.vendor && std::any_of(contents.modules.begin(), contents.modules.end(),
                                                          [](const binary::Module& module) {
                                                            return module.registered && module.has_kernels;
                                                          });

  std::set<std::size_t> linked_in;
  for (const binary::Module& module : contents.modules)
    linked_in.insert(module.parts.begin(), module.parts.end());
  for (std::size_t i = 0; i < contents.modules.size(); ++i) {
    const binary::Module& module = contents.modules[i];
    if (linked_in.contains(i) || (registered_only && !module.registered)) continue;
    ModuleSet set{fatbin_of(module, code), {}, {module_name(module)}};
    bool has_kernels = module.has_kernels;
    for (const std::size_t part : module.parts) {
      has_kernels = has_kernels || contents.modules.at(part).has_kernels;
      const Fatbin fatbin = fatbin_of(contents.modules.at(part), code);
      if (!has(set.parts, fatbin)) set.parts.push_back(fatbin);
    }
    if (has_kernels)
      add_modules(dispatches || !module.registered ? code.alternatives : code.required, std::move(set));
  }
  return code;
}

std::vector<Load> loads_on(const Code& code, int gpu, std::optional<int> driver) {
  std::vector<Load> loads;
  loads.reserve(code.required.size() + 1);
  for (const ModuleSet& modules : code.required) loads.push_back(load_modules(modules, gpu, driver));
  std::optional<Load> best;
  for (const ModuleSet& modules : code.alternatives) {
    Load load = load_modules(modules, gpu, driver);
    if (!best || badness(load.status, load.image) < badness(best->status, best->image))
      best = std::move(load);
  }
  if (best) loads.push_back(is_token_support(code, gpu) ? Load{best->modules} : *best);
  return loads;
}

Verdict combine(const Verdict& one, const Verdict& other) {
  const bool both_run = one.status != Status::none && other.status != Status::none;
  const auto rank = [&](const Verdict& verdict) {
    return std::pair(badness(both_run ? Status::native : verdict.status, verdict.image), verdict.status);
  };
  Verdict sum = rank(other) > rank(one) ? other : one;
  sum.status = std::max(one.status, other.status);
  sum.need = sum.image ? std::max(one.need, other.need) : cuda::DriverNeed{};
  sum.degraded = both_run && (one.degraded || other.degraded);
  sum.modules_without_code = one.modules_without_code + other.modules_without_code;
  return sum;
}

Verdict verdict_on(const Code& code, int gpu, std::optional<int> driver) {
  std::optional<Verdict> sum;
  for (const Load& load : loads_on(code, gpu, driver)) {
    const Verdict part{gpu, false, load.status, load.image, load.need};
    sum = sum ? combine(*sum, part) : part;
  }
  Verdict verdict = sum.value_or(Verdict{gpu});
  for (const auto* sets : {&code.required, &code.alternatives}) {
    for (const ModuleSet& modules : *sets) {
      if (!load_modules(modules, gpu, driver).image) verdict.modules_without_code += modules.names.size();
    }
  }
  return verdict;
}

}  // namespace cuship::audit
