#include "plan/pins.hpp"

#include <fmt/format.h>

#include "compiler/clang_line.hpp"
#include "compiler/nvcc_line.hpp"
#include "cuda/gpus.hpp"
#include "cuda/toolkits.hpp"
#include "plan/spelling.hpp"

namespace cuship::plan {
namespace {

using cuda::Arch;

/// The fix for an architecture that the toolkit lacks, with the reason.
std::string fix_for_missing(Arch arch, const Version& toolkit, const std::vector<Arch>& targets) {
  const Arch thor{arch.number == 101 ? 110 : 101, arch.suffix};
  if ((arch.number == 101 || arch.number == 110) && has(targets, thor)) {
    return fmt::format("write {}: the chip that CUDA 12 calls 101 is 110 from CUDA 13 on", to_string(thor));
  }
  std::vector<Version> having;
  for (const cuda::ToolkitFacts& facts : cuda::known_toolkits()) {
    if (has(facts.targets, arch)) having.push_back(facts.version);
  }
  if (!having.empty() && having.back() < toolkit) {
    return fmt::format(
        "CUDA {} starts at {}; drop it here, and keep a variant with CUDA {} or older for those GPUs",
        to_string(toolkit), to_string(*std::min_element(targets.begin(), targets.end())),
        to_string(having.back()));
  }
  if (!having.empty()) return fmt::format("it needs CUDA {} or later", to_string(having.front()));
  Strings names;
  for (const Arch target : targets) names.push_back(to_string(target));
  return "this toolkit has " + join(names, " ");
}

Location place_of(const config::Variant& variant, const cuda::ArchEntry& entry, const Location& list) {
  const auto item = variant.places.find("archs/" + to_string(entry));
  return item == variant.places.end() ? list : item->second;
}

void check_targets(Pins& pins, const config::Variant& variant, const std::vector<Arch>& asked,
                   const Location& list) {
  const cuda::ToolkitFacts* facts = cuda::find_toolkit_facts(*pins.cuda);
  const std::vector<Arch>& targets = facts != nullptr ? facts->targets : asked;
  if (targets.empty()) {
    pins.findings.push_back(
        {Rule("toolkit-unknown", Severity::note),
         fmt::format("CUDA {} is not in cuship's tables; `build` will ask its nvcc for the targets",
                     to_string(*pins.cuda)),
         "", variant.place("cuda")});
    return;
  }
  for (const cuda::ArchEntry& entry : pins.archs) {
    const Arch missing = has(targets, entry.source) ? entry.arch : entry.source;
    if (has(targets, missing)) continue;
    pins.findings.push_back({"arch-unsupported",
                             fmt::format("{}: CUDA {} cannot compile for {}", variant.name,
                                         to_string(*pins.cuda), to_string(missing)),
                             fix_for_missing(missing, *pins.cuda, targets), place_of(variant, entry, list)});
  }
}

/// nvcc stops when one compile asks for native code for both 120 and 120f.
void check_family_clash(Pins& pins, const config::Variant& variant, const Location& list) {
  for (const cuda::ArchEntry& family : pins.archs) {
    if (!family.cubin || family.arch.suffix != cuda::Suffix::f) continue;
    for (const cuda::ArchEntry& plain : pins.archs) {
      if (!plain.cubin || plain.arch != Arch{family.arch.number}) continue;
      pins.findings.push_back({"arch-conflict",
                               fmt::format("{}: nvcc cannot make native code for both {} and {}",
                                           variant.name, to_string(plain.arch), to_string(family.arch)),
                               fmt::format("drop one, or write {}-virtual", to_string(plain.arch)),
                               place_of(variant, plain, list)});
    }
  }
}

/// The profile's pin for the toolkit. A toolkit newer than all its pins gets the newest.
const config::Profile::Pin* take_profile(Pins& pins, const config::Variant& variant) {
  const config::Profile& profile = *variant.profile;
  auto pin = profile.pins.find(*pins.cuda);
  if (pin == profile.pins.end() && !profile.pins.empty() && profile.pins.rbegin()->first < *pins.cuda) {
    pin = std::prev(profile.pins.end());
  }
  if (pin == profile.pins.end()) {
    pins.findings.push_back({"profile-has-no-pin",
                             fmt::format("{}: the profile {} has no list for CUDA {}", variant.name,
                                         profile.name, to_string(*pins.cuda)),
                             "add one to the profile, or give the variant `archs`",
                             variant.place("profile")});
    return nullptr;
  }
  pins.archs = pin->second.archs;
  if (pins.gpus.empty()) pins.gpus = pin->second.gpus;
  pins.reasons.push_back(
      {"archs",
       fmt::format("the profile {} pins this list for CUDA {}{}", profile.name, to_string(pin->first),
                   pin->first == *pins.cuda ? "" : ", the newest that it knows"),
       join(to_strings(pins.archs), ";")});
  return &pin->second;
}

void fit_list_to_clang(Pins& pins) {
  const cuda::ArchList made = compiler::as_clang_makes(pins.archs);
  if (made != cuda::list_of(cuda::targets_of(pins.archs)))
    pins.reasons.push_back(
        {"archs", "Clang makes a cubin for every architecture", join(to_strings(made), ";")});
  pins.archs = made;
}

void choose_compression(Pins& pins, const config::Variant& variant) {
  const std::string& asked = variant.compress_mode;
  const auto explain = [&](const std::string& why) {
    pins.reasons.push_back({"compression", why, pins.compress_mode.value_or("")});
  };
  if (compiles_with_clang(variant)) return explain("left out: cuship sets none for Clang");
  if (const auto own = compiler::compress_mode_in(user_cuda_flags(variant))) {
    pins.compress_mode = own;
    if (!cuda::supports_compress_mode(*pins.cuda)) {
      pins.findings.push_back({"compression-unsupported",
                               fmt::format("{}: its flags hold -compress-mode, which works from CUDA 12.8 "
                                           "on; with {} the build will fail",
                                           variant.name, to_string(*pins.cuda)),
                               "take the flag out, since cuship adds it wherever it works",
                               variant.place("cuda-flags")});
    }
    return explain("your own CUDA flags choose it");
  }
  if (asked == "default") return explain("left to nvcc, as the matrix asks");
  if (!cuda::supports_compress_mode(*pins.cuda)) {
    return explain(fmt::format("left out: -compress-mode works from CUDA 12.8 on, and this is {}",
                               to_string(*pins.cuda)));
  }
  const std::string mode = asked.empty() ? "size" : asked;
  const bool zstd = mode == "size" || mode == "balance";
  const bool lifts_floor = zstd && cuda::major_version_driver(*pins.cuda) < cuda::zstd_driver;
  if (lifts_floor && variant.min_driver && *variant.min_driver < cuda::zstd_driver) {
    const std::string clash = fmt::format("-compress-mode={} needs driver {}, and min-driver is {}", mode,
                                          cuda::zstd_driver, *variant.min_driver);
    if (!asked.empty()) {
      pins.findings.push_back({"compression-driver", variant.name + ": " + clash,
                               "raise min-driver, or choose speed, none or default",
                               variant.place("compress-mode")});
    }
    return explain("left out: " + clash);
  }
  pins.compress_mode = mode;
  std::string why =
      asked.empty() ? "the smallest binaries; CUDA 12.8 and later have it" : "the matrix asks for it";
  if (lifts_floor) why += fmt::format("; it lifts the driver floor to {}", cuda::zstd_driver);
  explain(why);
}

}  // namespace

bool compiles_with_clang(const config::Variant& variant) {
  return compiler::is_clang(variant.cmake_value("CMAKE_CUDA_COMPILER").value_or(""));
}

Strings user_cuda_flags(const config::Variant& variant) {
  const auto in_env = variant.env.find("CUDAFLAGS");
  Strings flags = words_for(variant.os, in_env == variant.env.end() ? "" : in_env->second);
  for (std::string& flag : words_for(variant.os, variant.cmake_value("CMAKE_CUDA_FLAGS").value_or("")))
    flags.push_back(std::move(flag));
  flags.insert(flags.end(), variant.cuda_flags.begin(), variant.cuda_flags.end());
  return flags;
}

Pins pin_variant(const config::Variant& variant, const std::optional<Version>& toolkit,
                 const std::vector<Arch>& toolkit_targets) {
  Pins pins;
  if (!variant.uses_cuda) return pins;
  pins.archs = variant.archs;
  pins.gpus = variant.gpus;
  if (!variant.cuda && !toolkit) {
    pins.findings.push_back(
        {Rule("toolkit-unknown", Severity::note),
         variant.name + " takes the toolkit that is found, and none is, so nothing is pinned yet",
         "run `cuship toolkit install VERSION`", variant.place("cuda")});
    return pins;
  }
  pins.cuda = (variant.cuda ? *variant.cuda : *toolkit).release();

  Location list = variant.place("archs");
  if (variant.archs.empty() && variant.profile) {
    if (const auto* pin = take_profile(pins, variant)) list = pin->location;
  } else {
    pins.reasons.push_back({"archs", "the matrix lists them", join(to_strings(pins.archs), ";")});
  }
  pins.gpus = variant.with_split_gpus(pins.gpus);
  check_targets(pins, variant, toolkit_targets, list);
  check_family_clash(pins, variant, list);
  if (compiles_with_clang(variant)) fit_list_to_clang(pins);
  choose_compression(pins, variant);
  return pins;
}

bool promises_only_tegra(const config::Variant& variant) {
  const Strings gpus = pin_variant(variant).gpus;
  return variant.cpu == Cpu::arm64 && !gpus.empty() && std::ranges::all_of(gpus, cuda::is_tegra);
}

}  // namespace cuship::plan
