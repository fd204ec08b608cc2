#include "audit/file_rules.hpp"

#include <fmt/format.h>

#include <set>

#include "audit/fixes.hpp"
#include "cuda/toolkits.hpp"

namespace cuship::audit {
namespace {

using Targets = std::vector<cuda::Target>;

bool holds(const Targets& targets, const cuda::Target& wanted) {
  return std::any_of(targets.begin(), targets.end(), [&](const cuda::Target& target) {
    return target.kind == wanted.kind && target.arch == wanted.arch &&
           target.source.number == wanted.source.number;
  });
}

Targets lacking_in(const Targets& targets, Targets wanted) {
  std::erase_if(wanted, [&](const cuda::Target& target) { return holds(targets, target); });
  return wanted;
}

/// The targets that a module was built for. A device link keeps PTX only in its parts, where it counts if
/// all of the project's have it.
Targets built_targets(const ModuleSet& modules) {
  Targets built = modules.fatbin.targets;
  const auto own = std::ranges::find(modules.parts, false, &Fatbin::is_nvidias);
  if (own == modules.parts.end()) return built;
  for (const cuda::Target& target : own->targets) {
    const auto has_it = [&](const Fatbin& part) { return part.is_nvidias || holds(part.targets, target); };
    if (target.kind == cuda::ImageKind::ptx &&
        std::all_of(modules.parts.begin(), modules.parts.end(), has_it)) {
      built.push_back(target);
    }
  }
  return built;
}

std::string image_names(const Targets& targets) {
  Strings names;
  for (const cuda::Target& target : targets)
    names.push_back(fmt::format("{} ({})", entry_text(target), to_string(target)));
  return join(names, ", ");
}

/// Words for each missing target that was built with another suffix or source architecture, since some
/// projects rewrite 120 to 120a.
std::string substitutions(const Targets& missing, const Targets& extra) {
  std::set<std::string> notes;
  for (const cuda::Target& asked : missing) {
    for (const cuda::Target& built : extra) {
      if (built.kind != asked.kind || built.arch.number != asked.arch.number) continue;
      notes.insert(fmt::format("; {} was requested and {} built", entry_text(asked), entry_text(built)));
    }
  }
  return join({notes.begin(), notes.end()}, "");
}

Findings compare_with_request(const Code& code, const Targets& built, const std::string& where,
                              const Targets& asked, const Strings& modules = {}) {
  const Targets missing = lacking_in(built, asked);
  const Targets extra = lacking_in(asked, built);
  Findings findings;
  if (!missing.empty()) {
    findings.push_back({"arch-missing",
                        fmt::format("requested but missing{}: {}{}", where, image_names(missing),
                                    substitutions(missing, extra)),
                        "look for where the project sets or rewrites its architecture list, and for an "
                        "unquoted list variable; in a matrix, `force-archs: true` overrules the project",
                        {code.path},
                        code.path});
  }
  if (!extra.empty()) {
    findings.push_back({"arch-extra",
                        fmt::format("built but not requested{}: {}", where, image_names(extra)),
                        "add it to the list, or stop the project from adding it",
                        {code.path},
                        code.path});
  }
  for (Finding& finding : findings) finding.modules = modules;
  return findings;
}

/// Whether the program picks among this file's modules, or among its group's, so that only their sum counts.
bool is_pooled(const Code& code) { return code.required.empty() || !code.group.empty(); }

Targets pooled_targets(const Code& code, const std::vector<Code>& codes) {
  Targets pooled;
  for (const Code& other : codes) {
    if (&other != &code && (code.group.empty() || other.group != code.group)) continue;
    for (const ModuleSet* modules : other.all_sets()) {
      if (modules->bare && code.group.empty()) continue;
      for (const cuda::Target& target : lacking_in(pooled, built_targets(*modules))) pooled.push_back(target);
    }
  }
  return pooled;
}

}  // namespace

std::optional<std::string> other_toolkit(const binary::Binary& file, const std::optional<Version>& named) {
  if (!named) return std::nullopt;
  const cuda::ToolkitFacts* facts = cuda::find_toolkit_facts(*named);
  for (const binary::Module& module : file.modules) {
    if (!module.has_kernels || !module.registered) continue;
    // Clang writes the newest PTX that it knows, so PTX counts only where no cubin names the toolkit.
    const bool is_named = std::ranges::any_of(
        module.images, [](const binary::Image& image) { return image.toolkit.has_value(); });
    for (const binary::Image& image : module.images) {
      if (image.toolkit && *image.toolkit != named->release()) return "CUDA " + to_string(*image.toolkit);
      if (is_named || image.type != binary::ImageType::ptx || facts == nullptr ||
          image.ptx_isa == facts->ptx_isa)
        continue;
      const auto maker =
          std::ranges::find(cuda::known_toolkits(), image.ptx_isa, &cuda::ToolkitFacts::ptx_isa);
      return maker != cuda::known_toolkits().end() ? "CUDA " + to_string(maker->version)
                                                   : "a toolkit whose PTX is " + to_string(image.ptx_isa);
    }
  }
  return std::nullopt;
}

Findings check_requested_archs(const std::vector<Code>& codes, const Request& request) {
  const Targets asked = cuda::targets_of(request.archs);
  if (asked.empty()) return {};
  Findings findings;
  bool any_own = false;
  for (const Code& code : codes) {
    if (code.vendor) continue;
    any_own = true;
    if (is_pooled(code)) {
      const Targets pooled = pooled_targets(code, codes);
      const bool is_first =
          code.group.empty() || &*std::ranges::find(codes, code.group, &Code::group) == &code;
      if (is_first && !pooled.empty()) append(findings, compare_with_request(code, pooled, "", asked));
      continue;
    }
    for (const ModuleSet& modules : code.required) {
      const std::string where =
          code.required.size() == 1
              ? ""
              : fmt::format(" in {} ({}{})", count_of(modules.names.size(), "module"), modules.names.front(),
                            modules.names.size() > 1 ? ", ..." : "");
      append(findings, compare_with_request(
                           code, built_targets(modules), where,
                           modules.declared != nullptr ? cuda::targets_of(modules.declared->archs) : asked,
                           modules.names));
    }
  }
  if (!any_own) {
    findings.push_back(
        {"arch-missing",
         "no file of the project's holds a kernel, so these are missing: " + image_names(asked),
         "check that the CUDA part of the project is switched on, and that its files are staged",
         request.location});
  }
  return findings;
}

Findings check_images(const InventoryFile& file, const Request& request) {
  std::set<std::string> unknown;
  std::set<std::string> sourceless;
  bool debug = false;
  for (const binary::Module& module : file.binary.value().modules) {
    for (const binary::Image& image : module.images) {
      const std::string name = binary::image_name(image);
      if (image.type == binary::ImageType::unknown) unknown.insert(name + ", which may be Tile IR");
      if (image.unknown_flags != 0)
        unknown.insert(fmt::format("{} with flags {:#x}", name, image.unknown_flags));
      if (!module.has_kernels) continue;
      if (image.type == binary::ImageType::cubin && !image.source_arch) sourceless.insert(name);
      debug = debug || image.debug;
    }
  }
  Findings findings;
  const auto report = [&](Rule rule, const std::string& message, const std::string& fix) {
    findings.push_back({rule, message, fix, {file.path}, file.path});
  };
  if (!unknown.empty()) {
    report(Rule("image-unknown", Severity::warning),
           "holds device code of a kind that is not known: " + join({unknown.begin(), unknown.end()}, "; "),
           "try it on a GPU, or use a newer cuship");
  }
  if (!sourceless.empty() && !request.gates.list.empty()) {
    report("source-arch-unknown",
           join({sourceless.begin(), sourceless.end()}, ", ") +
               " does not record its source architecture, and is taken to be compiled for its own",
           "check that no -gencode flag pairs it with an older compute_ architecture");
  }
  if (const auto other = other_toolkit(file.binary.value(), request.cuda)) {
    report("toolkit-mismatch",
           fmt::format("it was built with {}, and CUDA {} is named", *other, to_string(request.cuda.value())),
           "name the toolkit that built it, or build it again with this one");
  }
  if (debug)
    report("debug-code", "its kernels were compiled with -G, which turns optimisation off",
           "build without -G");
  return findings;
}

}  // namespace cuship::audit
