#include "audit/unsearched_code.hpp"

#include <fmt/format.h>

namespace cuship::audit {

Findings check_searched(const Code& code, const ImageChoice& choice, int gpu, const Request& request) {
  if (code.vendor || code.path.empty() || !has(request.provenance.searched_gpus, gpu)) return {};
  const ModuleSet& modules = *choice.modules;
  Findings findings;
  for (const cuda::Arch source : std::set(choice.sources.begin(), choice.sources.end())) {
    if (source.number >= gpu) continue;
    const auto unknown = [&](const Strings& names, const std::string& why, const std::string& fix) {
      Finding finding(
          "gates-incomplete",
          fmt::format("{} would run code for __CUDA_ARCH__ {} ({}), and whether that crosses a gate is "
                      "unknown, since {}",
                      to_text(to_path(code.path).filename()), edge_text(source), first_few(names, 3), why),
          fmt::format("add {} to the list, or {}, or declare its gates with `gates` and accept this finding",
                      gpu, fix),
          Location{code.path});
      finding.modules = names;
      findings.push_back(std::move(finding));
    };
    const auto found = request.gates.compared.find({source, gpu});
    const Comparison none;
    const Comparison& comparison = found == request.gates.compared.end() ? none : found->second;
    const auto is_compared = [&](const std::string& file) { return comparison.files.contains(file); };
    if (!modules.is_accounted_for) {
      unknown(modules.names, "cuship did not see it being compiled",
              "compile it in this build, with LD_PRELOAD and the CUSHIP_ variables passed on to nvcc");
    } else if (modules.named_by_file && std::ranges::none_of(modules.names, is_compared)) {
      unknown(modules.names, "its compile did not show that this GPU would run that code",
              "name its architectures there");
    }
    for (const auto& [file, cause] : comparison.failures) {
      if (has(modules.names, file)) unknown({file}, "it could not be preprocessed: " + cause, "mend that");
    }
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
