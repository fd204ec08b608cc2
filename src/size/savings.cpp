#include "size/savings.hpp"

#include <fmt/format.h>

#include "audit/fixes.hpp"
#include "cuda/gpus.hpp"

namespace cuship::size {
namespace {

constexpr double least_twin_share = 0.5;
/// The share of all bytes below which parts, bundled libraries and symbols are not worth a finding.
constexpr double least_saving = 0.05;

std::string first_names(const Shares& shares) {
  Strings names;
  for (const auto& [name, bytes] : largest_first(shares)) names.push_back(name);
  return first_few(names, 3);
}

std::string gate_between(const ImageSurvey& earlier, int gpu, const std::vector<audit::Gate>& gates) {
  for (const audit::Gate& gate : gates) {
    if (!gate.separates(earlier.target.arch, gpu)) continue;
    return fmt::format("a gate lies between them ({})",
                       gate.location.file.empty() ? gate.condition : to_string(gate.location));
  }
  return {};
}

/// Only the source can show that a difference is no gate, so any difference keeps a twin.
std::string obstacle_to(const Twin& twin, const ImageSurvey& earlier, const std::vector<audit::Gate>& gates) {
  for (const auto& [gpu, fallbacks] : twin.image->fallbacks) {
    if (fallbacks != std::set{twin.same_as})
      return fmt::format("without it, {} would not run {}", cuda::capability_text(gpu), twin.same_as);
    if (std::string gate = gate_between(earlier, gpu, gates); !gate.empty()) return gate;
  }
  if (!twin.likeness().differing.empty()) return "the kernels that differ may lie behind a gate";
  if (twin.likeness().variables_differ) return "its variables differ, and may lie behind a gate";
  if (twin.image->is_unjudged) return "some of it is relocatable, lies in data, or could not be compared";
  if (earlier.unused_count > 0) return twin.same_as + " is the one that no GPU chooses";
  return {};
}

Saving twin_saving(const Twin& twin) {
  const ImageSurvey& image = *twin.image;
  const Kernels& differing = twin.likeness().differing;
  Saving saving{{"twin-arch",
                 fmt::format("{}% of the machine code of {} repeats {}{}", static_cast<int>(100 * twin.share),
                             image.name, twin.same_as,
                             differing.empty() ? "" : "; they differ in " + first_names(sizes_of(differing))),
                 "drop " + audit::entry_text(image.target) + " from the list",
                 {},
                 image.name},
                image.bytes,
                "the GPUs would run the same code, but host code that reads __CUDA_ARCH_LIST__ may then "
                "choose other kernels"};
  if (twin.obstacle.empty()) return saving;
  saving.finding.fix = "keep " + image.name;
  saving.risk = twin.obstacle;
  saving.is_advised = false;
  return saving;
}

Saving unused_saving(const ImageSurvey& image) {
  return {{"unused-image",
           image.is_ever_needed ? fmt::format("no GPU would choose {} in {} of its {}", image.name,
                                              image.unused_count, count_of(image.count, "module"))
                                : "no GPU would choose " + image.name,
           image.is_ever_needed
               ? "leave " + audit::entry_text(image.target) + " out for those files alone; the others need it"
               : "drop " + audit::entry_text(image.target) + " from the list",
           {},
           image.name},
          image.unused_bytes,
          image.target.kind == cuda::ImageKind::cubin
              ? "a GPU that cuship does not know might use it"
              : "CUDA_FORCE_PTX_JIT uses PTX on any GPU, and so might one that cuship does not know"};
}

Saving repeat_saving(const Survey& survey) {
  const Ranking ranking = largest_first(sizes_of(survey.repeats));
  Strings names;
  for (const auto& [name, bytes] : ranking)
    names.push_back(fmt::format("{} ({} times)", name, survey.repeats.at(name).copies));
  return {{"repeated-kernels", "the same machine code is stored several times: " + first_few(names, 3),
           "instantiate each in one file, and call it through a host function; give types that compile alike "
           "one instance"},
          sum_of(sizes_of(survey.repeats)),
          "it takes a change to the source, and copies that are compressed together save less"};
}

/// It counts what the users of the largest part would save.
Saving split_saving(const Survey& survey) {
  Shares parts = survey.parts;
  std::erase_if(parts, [&](const auto& part) { return !survey.generations.contains(part.first); });
  const Ranking ranking = largest_first(parts);
  if (ranking.size() < 2) return {};
  const std::uint64_t all = sum_of(sizes_of(survey.images));
  return {{"other-generations",
           fmt::format("one GPU generation needs from {} ({}) to {} ({}) of the {} of device code",
                       format_size(ranking.back().second), ranking.back().first,
                       format_size(ranking.front().second), ranking.front().first, format_size(all)),
           "write `split: generations` in the matrix, or use `cuship pack --gpus`"},
          all - ranking.front().second,
          "a part serves only its own GPUs, and the whole archive stays as large"};
}

Saving bundle_saving(const Survey& survey) {
  return {{"bundled-libraries", "NVIDIA's libraries are bundled",
           "write `bundle-runtime: companion` or, for a wheel, require NVIDIA's packages"},
          survey.nvidia_bytes,
          "users who lack them need a second download"};
}

Saving symbol_saving(const Survey& survey) {
  return {{"debug-symbols", "the binaries have their symbols and debug information",
           "strip them, or move those to an archive of their own with `debug-symbols: true`"},
          share_of(survey.kinds, symbols),
          "a stack trace has no names without them"};
}

}  // namespace

std::vector<Twin> twins_in(const Survey& survey, const std::vector<audit::Gate>& gates) {
  std::vector<Twin> twins;
  for (const auto& [key, image] : survey.images) {
    // The twin that the GPUs would fall back on says most, so it beats one that is more alike.
    const auto rank = [&](const Twin& twin) {
      const auto& fallbacks = twin.image->fallbacks;
      return std::pair(!fallbacks.empty() && fallbacks.begin()->second.contains(twin.same_as), twin.share);
    };
    std::optional<Twin> best;
    for (const auto& [earlier_key, earlier] : survey.images) {
      if (!image.likenesses.contains(earlier.name) || image.code_bytes == 0) continue;
      Twin twin{&image, earlier.name};
      twin.share =
          static_cast<double>(twin.likeness().same_code_bytes) / static_cast<double>(image.code_bytes);
      twin.obstacle = obstacle_to(twin, earlier, gates);
      if (twin.share >= least_twin_share && (!best || rank(twin) >= rank(*best))) best = std::move(twin);
    }
    if (best) twins.push_back(std::move(*best));
  }
  return twins;
}

std::vector<Saving> savings_in(const Survey& survey, const std::vector<Twin>& twins) {
  std::vector<Saving> savings = {split_saving(survey), bundle_saving(survey), symbol_saving(survey)};
  std::erase_if(savings, [&](const Saving& saving) {
    return static_cast<double>(saving.bytes) <
           least_saving * static_cast<double>(sum_of(survey.kinds) - share_of(survey.kinds, padding));
  });
  savings.push_back(repeat_saving(survey));
  for (const auto& [key, image] : survey.images) savings.push_back(unused_saving(image));
  for (const Twin& twin : twins) {
    if (twin.image->is_ever_needed) savings.push_back(twin_saving(twin));
  }
  std::erase_if(savings, [](const Saving& saving) { return saving.bytes == 0; });
  std::ranges::stable_sort(savings, std::greater(),
                           [](const Saving& saving) { return std::pair(saving.is_advised, saving.bytes); });
  return savings;
}

void point_to_largest_saving(Findings& findings, const fs::path& archive,
                             const std::vector<audit::Gate>& gates) {
  if (std::ranges::all_of(findings,
                          [](const Finding& finding) { return finding.severity == Severity::note; }))
    return;
  std::vector<Saving> savings;
  try {
    const Survey survey = survey_of({archive});
    savings = savings_in(survey, twins_in(survey, gates));
  } catch (const Error& error) {  // Packing takes files that cuship cannot read.
    if (error.failure() == Failure::interrupted) throw;
  }
  std::string advice;
  for (const Saving& saving : savings) {
    if (!saving.is_advised) break;
    advice += fmt::format("\n  the {} saving, {} unpacked: {}; {}", advice.empty() ? "largest" : "next",
                          format_size(saving.bytes), saving.finding.message, saving.finding.fix);
    if (saving.finding.rule != "other-generations") break;  // Parts leave the whole as large.
  }
  for (Finding& finding : findings) {
    finding.message += advice;
    finding.fix += "; `cuship size " + to_text(archive) + "` shows what fills it, and what each saving risks";
  }
}

}  // namespace cuship::size
