#include "audit/file_rules.hpp"

#include <fmt/core.h>

#include <set>

#include "audit/fixes.hpp"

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

/// A device link keeps PTX only in its parts, where it counts if they all have it.
Targets built_targets(const ModuleSet& modules) {
  Targets built = modules.fatbin.targets;
  if (modules.parts.empty()) return built;
  for (const cuda::Target& target : modules.parts.front().targets) {
    const auto has_it = [&](const Fatbin& part) { return holds(part.targets, target); };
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

/// Says so where a missing target was built with another suffix or source, as some projects rewrite 120 to
/// 120a.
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
                              const Targets& asked) {
  const Targets missing = lacking_in(built, asked);
  const Targets extra = lacking_in(asked, built);
  Findings findings;
  if (!missing.empty()) {
    findings.push_back({"arch-missing",
                        Severity::error,
                        fmt::format("requested but missing{}: {}{}", where, image_names(missing),
                                    substitutions(missing, extra)),
                        "look for where the project sets or rewrites its architecture list, and for an "
                        "unquoted list variable; in a matrix, `force-archs: true` overrules the project",
                        {code.path},
                        code.path});
  }
  if (!extra.empty()) {
    findings.push_back({"arch-extra",
                        Severity::warning,
                        fmt::format("built but not requested{}: {}", where, image_names(extra)),
                        "add it to the list, or stop the project from adding it",
                        {code.path},
                        code.path});
  }
  return findings;
}

}  // namespace

Findings check_requested_archs(const std::vector<Code>& codes, const Request& request) {
  const Targets asked = cuda::targets_of(request.archs);
  if (asked.empty()) return {};
  Findings findings;
  bool any_own = false;
  for (const Code& code : codes) {
    if (code.vendor) continue;
    any_own = true;
    for (const ModuleSet& modules : code.required) {
      const std::string where =
          code.required.size() == 1
              ? ""
              : fmt::format(" in {} ({}{})", count_of(modules.names.size(), "module"), modules.names.front(),
                            modules.names.size() > 1 ? ", ..." : "");
      append(findings, compare_with_request(code, built_targets(modules), where, asked));
    }
    if (!code.required.empty()) continue;
    Targets pooled;
    for (const ModuleSet& modules : code.alternatives) {
      for (const cuda::Target& target : lacking_in(pooled, built_targets(modules))) pooled.push_back(target);
    }
    append(findings, compare_with_request(code, pooled, "", asked));
  }
  if (!any_own) {
    findings.push_back(
        {"arch-missing", Severity::error,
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
      if (image.type == binary::ImageType::unknown) unknown.insert(name + ", which counts for no GPU");
      if (image.unknown_flags != 0)
        unknown.insert(fmt::format("{} with flags {:#x}", name, image.unknown_flags));
      if (!module.has_kernels) continue;
      if (image.type == binary::ImageType::cubin && !image.source_arch) sourceless.insert(name);
      debug = debug || image.debug;
    }
  }
  Findings findings;
  const auto warn = [&](const std::string& rule, const std::string& message, const std::string& fix) {
    findings.push_back({rule, Severity::warning, message, fix, {file.path}, file.path});
  };
  if (!unknown.empty()) {
    warn("image-unknown",
         "holds device code of a kind that is not known: " + join({unknown.begin(), unknown.end()}, "; "),
         "try it on a GPU, or use a newer cuship");
  }
  if (!sourceless.empty() && !request.gates.list.empty()) {
    warn("source-arch-unknown",
         join({sourceless.begin(), sourceless.end()}, ", ") +
             " does not record its source architecture, and is taken to be compiled for its own",
         "check that no -gencode flag pairs it with an older compute_ architecture");
  }
  if (debug)
    warn("debug-code", "its kernels were compiled with -G, which turns optimisation off", "build without -G");
  return findings;
}

}  // namespace cuship::audit
