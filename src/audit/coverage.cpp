#include "audit/coverage.hpp"

#include <tuple>

#include "cuda/gpus.hpp"
#include "cuda/toolkits.hpp"

namespace cuship::audit {
namespace {

ImageChoice choose_in_fatbin(const Fatbin& fatbin, int gpu) {
  const auto chosen = cuda::choose_image(fatbin.targets, gpu);
  if (!chosen) return {};
  const cuda::Target& image = fatbin.targets[*chosen];
  return {nullptr,
          image.kind == cuda::ImageKind::cubin ? Status::native : Status::jit,
          image,
          fatbin.needs[*chosen],
          {image.source}};
}

/// What a GPU gets from a device link that has no image for it. The driver links the parts again, and needs
/// an image of each.
ImageChoice relink(const std::vector<Fatbin>& parts, int gpu) {
  ImageChoice whole{nullptr, parts.empty() ? Status::none : Status::native};
  for (const Fatbin& part : parts) {
    const ImageChoice choice = choose_in_fatbin(part, gpu);
    if (!choice.image) return {};
    if (!whole.image || choice.image->source < whole.image->source) whole.image = choice.image;
    if (choice.status == Status::jit) whole.status = Status::jit;
    whole.need = std::max(whole.need, choice.need);
    if (!part.is_nvidias) whole.sources.push_back(choice.image->source);
  }
  return whole;
}

/// The architecture that one part of a device link was compiled for, when the link is for `linked`.
std::optional<cuda::Arch> source_of_part(const Fatbin& part, cuda::Arch linked) {
  if (const auto image = choose_in_fatbin(part, linked.number).image) return image->source;
  std::optional<cuda::Arch> newest;
  for (const cuda::Arch arch : part.lto) {
    if (arch.number <= linked.number) newest = std::max(newest, std::optional(arch));
  }
  return newest;
}

/// Whether too few of the modules load on this GPU to call it supported. cuBLASLt has one among thousands
/// with PTX that any GPU could load.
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

/// A GPU cannot run under a driver that is older than the GPU itself, so that driver is the floor, whatever
/// is promised.
bool is_driver_available(int needed, int gpu, std::optional<int> promised) {
  const cuda::GpuFacts* facts = cuda::find_gpu_facts(gpu);
  if (facts != nullptr && facts->last_driver != 0 && needed > facts->last_driver) return false;
  return !promised || needed <= std::max(*promised, cuda::first_driver_of(gpu));
}

ImageChoice choose_for_modules(const ModuleSet& modules, int gpu, std::optional<int> driver) {
  ImageChoice choice = choose_in_fatbin(modules.fatbin, gpu);
  if (!choice.image) {
    choice = relink(modules.parts, gpu);
    if (choice.image) choice.count = {modules.names.size()};
  } else {
    if (!modules.counts.empty())
      choice.count = modules.counts.at(cuda::choose_image(modules.fatbin.targets, gpu).value());
    // A linked cubin is made of its parts' code, which may be older than it says.
    for (const Fatbin& part : modules.parts) {
      const auto source = source_of_part(part, choice.image->arch);
      if (part.is_nvidias || !source || source->number >= choice.image->arch.number) continue;
      choice.sources.push_back(*source);
      choice.image->source = std::min(choice.image->source, *source);
    }
  }
  if (!is_driver_available(choice.need.driver, gpu, driver)) {
    choice.status = Status::none;
    choice.sources.clear();
    choice.count = {};
  }
  // Such a need is only a lower bound, so no promised driver is known to meet it.
  if (driver && choice.status != Status::none && cuda::is_beyond_known_drivers(choice.need.driver))
    choice = {.status = Status::unknown, .need = choice.need};
  if (!choice.image && modules.fatbin.has_unknown_kinds) choice.status = Status::unknown;
  choice.modules = &modules;
  return choice;
}

/// A key by which to order the driver's choices. The greater is the worse for the user.
auto badness(Status status, const std::optional<cuda::Target>& image) {
  return std::tuple(status, !image, image ? -image->source.number : 0,
                    image && image->source.suffix == cuda::Suffix::none);
}

ImageChoice best_choice(const ModuleSets& sets, int gpu, std::optional<int> driver) {
  std::optional<ImageChoice> best;
  for (const ModuleSet& modules : sets) {
    ImageChoice choice = choose_for_modules(modules, gpu, driver);
    if (!best || badness(choice.status, choice.image) < badness(best->status, best->image))
      best = std::move(choice);
  }
  return best.value();
}

/// The program may never load a given image that it keeps as data, so a GPU that lacks one is only unknown.
/// It is certain to fail only where a file's fatbins have nothing at all for it.
void add_loaded_choices(std::vector<ImageChoice>& choices, const Code& code, int gpu,
                        std::optional<int> driver) {
  const std::size_t first = choices.size();
  for (const ModuleSets& kernel : code.loaded) choices.push_back(best_choice(kernel, gpu, driver));
  const bool has_nothing = std::ranges::all_of(choices, [](const ImageChoice& choice) {
    return choice.status == Status::none && !choice.modules->bare;
  });
  if (has_nothing && choices.size() > first) return choices.resize(first + 1);
  for (std::size_t i = first; i < choices.size(); ++i) {
    if (choices[i].status == Status::none) choices[i] = {choices[i].modules, Status::unknown};
  }
}

}  // namespace

std::vector<ImageChoice> image_choices(const Code& code, int gpu, std::optional<int> driver) {
  std::vector<ImageChoice> choices;
  choices.reserve(code.required.size() + 1);
  for (const ModuleSet& modules : code.required) choices.push_back(choose_for_modules(modules, gpu, driver));
  if (!code.alternatives.empty()) {
    const ImageChoice best = best_choice(code.alternatives, gpu, driver);
    choices.push_back(is_token_support(code, gpu) ? ImageChoice{best.modules} : best);
  }
  add_loaded_choices(choices, code, gpu, driver);
  return choices;
}

Verdict combine(const Verdict& one, const Verdict& other) {
  const bool both_run = one.runs() && other.runs();
  const auto rank = [&](const Verdict& verdict) {
    return std::tuple(!verdict.excused, badness(both_run ? Status::native : verdict.status, verdict.image),
                      verdict.status);
  };
  Verdict sum = rank(other) > rank(one) ? other : one;
  sum.modules_without_code = one.modules_without_code + other.modules_without_code;
  if (one.excused || other.excused) return sum;
  sum.status = std::max(one.status, other.status);
  sum.need = sum.image ? std::max(one.need, other.need) : cuda::DriverNeed{};
  sum.degraded = both_run && (one.degraded || other.degraded);
  (sum.count = one.count) += other.count;
  return sum;
}

Verdict verdict_on(const Code& code, int gpu, std::optional<int> driver) {
  if (!cuda::can_be_in(gpu, code.cpu, code.os)) return {gpu};
  std::optional<Verdict> sum;
  for (const ImageChoice& choice : image_choices(code, gpu, driver)) {
    Verdict part{gpu, false, choice.status, choice.image, choice.need};
    part.count = choice.count;
    part.excused = !choice.image && choice.modules->is_excused_on(gpu);
    sum = sum ? combine(*sum, part) : part;
  }
  Verdict verdict = sum.value_or(Verdict{gpu});
  if (verdict.image && verdict.need.driver < cuda::first_driver_of(gpu))
    verdict.need = {cuda::first_driver_of(gpu), cuda::DriverNeed::Cause::gpu};
  for (const ModuleSet* modules : code.all_sets()) {
    if (!choose_for_modules(*modules, gpu, driver).image) verdict.modules_without_code += modules->size;
  }
  return verdict;
}

std::vector<const Code*> codes_used_on(const std::vector<Code>& codes, int gpu, std::optional<int> driver) {
  const auto how_bad = [&](const Code* code) {
    const Verdict verdict = verdict_on(*code, gpu, driver);
    return badness(verdict.status, verdict.image);
  };
  std::vector<const Code*> used;
  std::map<std::string, std::size_t> groups;
  for (const Code& code : codes) {
    const auto [group, is_new] = groups.try_emplace(code.group, used.size());
    if (is_new || code.group.empty()) {
      used.push_back(&code);
    } else if (how_bad(&code) < how_bad(used[group->second])) {
      used[group->second] = &code;
    }
  }
  return used;
}

}  // namespace cuship::audit
