#include "audit/unsearched_code.hpp"

#include <fmt/format.h>

namespace cuship::audit {

namespace {

Finding unknown_gates(const Code& code, cuda::Arch source, int gpu, const Strings& modules,
                      const std::string& why, const std::string& fix) {
  Finding finding{
      "gates-incomplete",
      fmt::format(
          "{} would run code for __CUDA_ARCH__ {} ({}), and whether that crosses a gate is unknown, since {}",
          to_text(to_path(code.path).filename()), edge_text(source), first_few(modules, 3), why),
      fmt::format("add {} to the list, or {}, or declare its gates with `gates` and accept this finding", gpu,
                  fix),
      {code.path}};
  finding.modules = modules;
  return finding;
}

}  // namespace

Findings check_searched(const Code& code, const ImageChoice& choice, int gpu, const Request& request) {
  if (code.vendor || !has(request.provenance.searched_gpus, gpu)) return {};
  const std::set<cuda::Arch> sources(choice.sources.begin(), choice.sources.end());
  if (sources.empty() || sources.begin()->number >= gpu) return {};
  const cuda::Arch oldest = *sources.begin();
  const ModuleSet& modules = *choice.modules;
  if (!modules.is_accounted_for) {
    return {unknown_gates(
        code, oldest, gpu, modules.names, "cuship did not see it being compiled",
        "compile it in this build, with LD_PRELOAD and the CUSHIP_ variables passed on to nvcc")};
  }
  Findings findings;
  Strings not_compared = modules.named_by_file ? modules.names : Strings{};
  for (const auto& entry : request.gates.compared) {
    const Substitution& substitution = entry.first;
    const Comparison& comparison = entry.second;
    if (substitution.gpu != gpu || substitution.source.number >= gpu ||
        !sources.contains(substitution.source))
      continue;
    std::erase_if(not_compared, [&](const std::string& file) { return comparison.files.contains(file); });
    for (const auto& [file, cause] : comparison.failures) {
      if (has(modules.names, file))
        findings.push_back(unknown_gates(code, substitution.source, gpu, {file},
                                         "it could not be preprocessed: " + cause, "mend that"));
    }
  }
  // Some parts of a device link may run the GPU's own code, and needed no comparison.
  const bool is_mixed = sources.size() > 1 && not_compared.size() < modules.names.size();
  if (!not_compared.empty() && !is_mixed) {
    findings.push_back(unknown_gates(code, oldest, gpu, not_compared,
                                     "its compile did not show that this GPU would run that code",
                                     "name its architectures in that compile"));
  }
  return findings;
}

bool is_searched(const Code& code, int gpu, const Request& request) {
  return !has(request.provenance.searched_gpus, gpu) ||
         std::ranges::all_of(image_choices(code, gpu, request.driver), [&](const ImageChoice& choice) {
           return check_searched(code, choice, gpu, request).empty();
         });
}

bool has_module_of_unknown_origin(const std::vector<Code>& codes, const Request& request) {
  return !request.provenance.origins.empty() && std::ranges::any_of(codes, [](const Code& code) {
    return !code.vendor && !std::ranges::all_of(code.all_sets(), &ModuleSet::is_accounted_for);
  });
}

}  // namespace cuship::audit
