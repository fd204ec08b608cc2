#include <set>

#include "cuda/gpus.hpp"
#include "plan/planning.hpp"

namespace cuship::plan {
namespace {

/// Those that are promised or, with no promise, those that a list names.
std::set<int> gpus_to_serve(const Plan& plan) {
  const std::vector<int> promised = cuda::resolve_gpus(plan.pins.gpus);
  std::set<int> gpus(promised.begin(), promised.end());
  if (!gpus.empty()) return gpus;
  const std::vector<int> possible = cuda::gpus_of_platform(to_string(plan.variant.cpu), plan.variant.os);
  const auto add = [&](const cuda::ArchList& list) {
    for (const cuda::ArchEntry& entry : list) {
      if (has(possible, entry.arch.number) || cuda::find_gpu_facts(entry.arch.number) == nullptr)
        gpus.insert(entry.arch.number);
    }
  };
  add(plan.pins.archs);
  for (const config::FileArchs& files : plan.variant.file_archs) add(files.archs);
  return gpus;
}

}  // namespace

std::vector<Part> parts_of(const Plan& plan) {
  std::vector<Part> parts;
  parts.reserve(plan.variant.split.size());
  for (const config::GpuGroup& group : plan.variant.split)
    parts.push_back({group.name, cuda::resolve_gpus(group.gpus)});
  if (!plan.variant.splits_by_generation) return parts;
  // A part that is named after a generation must be right for all of it, promised or not.
  const std::set<int> served = gpus_to_serve(plan);
  std::set<int> all = served;
  for (const int gpu : cuda::gpus_of_platform(to_string(plan.variant.cpu), plan.variant.os)) all.insert(gpu);
  for (const int gpu : served) {
    const std::string name = cuda::generation_of(gpu);
    if (has(parts, name, &Part::name)) continue;
    std::ranges::copy_if(all, std::back_inserter(parts.emplace_back(Part{name}).gpus),
                         [&](int each) { return cuda::generation_of(each) == name; });
  }
  return parts;
}

}  // namespace cuship::plan
