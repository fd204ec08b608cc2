#include "readiness/torch_fit.hpp"

#include <fmt/format.h>

#include "audit/acceptance.hpp"
#include "cuda/driver.hpp"
#include "cuda/gpus.hpp"

namespace cuship::readiness {
namespace {

Findings check_toolkit_of(const host::Torch& torch, const host::Python& python, const plan::Plan& plan) {
  const std::string name = "torch " + to_string(torch.version);
  const Version& toolkit = plan.pins.cuda.value();
  if (!torch.cuda) {
    if (python.torch_request.ends_with("+cpu")) return {};
    return {{Rule("torch-mismatch", Severity::warning),
             name + " is built for the CPU, so an extension that calls its CUDA API will not link",
             "use a torch for CUDA or, if this one is meant, write its version with +cpu under `torch`",
             plan.variant.place("torch")}};
  }
  if (torch.cuda->part(0) == toolkit.part(0)) return {};
  return {
      {"torch-mismatch",
       fmt::format("{} is built with CUDA {}, and refuses extensions from CUDA {}", name,
                   to_string(*torch.cuda), to_string(toolkit)),
       fmt::format("write cuda: \"{}\", or use a torch for CUDA {}{}", to_string(*torch.cuda),
                   toolkit.part(0), python.torch_request.empty() ? ", which the key `torch` installs" : ""),
       plan.variant.place("cuda")}};
}

Findings check_list_is_known(const host::Torch& torch, const plan::Plan& plan) {
  Strings unknown = split(replace_all(cuda::to_torch_list(plan.pins.archs), "+PTX", ""), ";");
  std::erase_if(unknown, [&](const std::string& name) { return has(torch.known_archs, name); });
  if (unknown.empty() || torch.known_archs.empty() || plan.variant.force_archs) return {};
  return {{"torch-mismatch",
           fmt::format("torch {} does not know {}, and stops at it in TORCH_CUDA_ARCH_LIST",
                       to_string(torch.version), join(unknown, ", ")),
           "add `force-archs: true`, with which cuship gives nvcc the list itself",
           plan.variant.place(plan.variant.profile ? "profile" : "archs")}};
}

Findings check_promised_gpus(const host::Torch& torch, const plan::Plan& plan) {
  const std::vector<cuda::Target>& images = torch.images;
  std::vector<int> lacking = cuda::resolve_gpus(plan.pins.gpus);
  std::erase_if(lacking, [&](int gpu) {
    return std::ranges::any_of(images,
                               [&](const cuda::Target& image) { return cuda::may_run_on(image, gpu); });
  });
  if (images.empty() || lacking.empty()) return {};
  return {{"torch-gpus",
           fmt::format("the variant promises {}, and torch {} itself has no code for that",
                       join(cuda::capability_texts(lacking), ", "), to_string(torch.version)),
           "promise fewer GPUs or, if their owners use another build of that torch, accept this finding",
           plan.variant.place(plan.variant.gpus.empty() ? "profile" : "gpus")}};
}

}  // namespace

Findings check_torch_fits(const plan::Plan& plan) {
  const bool uses_extension_builder =
      contains(read_if_readable(plan.source / "setup.py").value_or(""), "cpp_extension");
  if (!plan.pins.cuda || (plan.variant.torches.empty() && !uses_extension_builder)) return {};
  Findings findings;
  for (const host::Python& python : plan.facts.pythons) {
    if (!python.torch) continue;
    Findings own = check_toolkit_of(*python.torch, python, plan);
    if (uses_extension_builder) append(own, check_list_is_known(*python.torch, plan));
    append(own, check_promised_gpus(*python.torch, plan));
    std::ranges::copy_if(own, std::back_inserter(findings),
                         [&](const Finding& one) { return !has(findings, one); });
  }
  return audit::apply_acceptances(findings, plan.variant.accept);
}

}  // namespace cuship::readiness
