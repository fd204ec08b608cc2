#include "manifest/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "audit/loader/system_libraries.hpp"
#include "cuda/gpus.hpp"

namespace cuship::manifest {
namespace {

using ChangeKind = GpuChange::Kind;

ChangeKind kind_of_change(const GpuSupport& before, const GpuSupport& after) {
  const bool is_unknown = before.status == audit::Status::unknown || after.status == audit::Status::unknown;
  if (before.status == after.status || is_unknown) return ChangeKind::changed;
  if (!before.runs()) return ChangeKind::gained;
  if (!after.runs()) return ChangeKind::lost;
  return after.status == audit::Status::jit ? ChangeKind::to_jit : ChangeKind::to_native;
}

/// The rows of early manifests start at this capability, and their toolkits serve nothing older.
constexpr int first_gpu_of_early_manifests = 35;

/// How one side runs on `gpu`. Nothing if it has rows and none for that GPU, as a manifest from before the
/// GPU was known has.
std::optional<GpuSupport> support_of(const Snapshot& side, int gpu) {
  if (side.gpus.empty() || gpu < std::min(side.gpus.begin()->first, first_gpu_of_early_manifests))
    return GpuSupport{};
  const auto row = side.gpus.find(gpu);
  return row == side.gpus.end() ? std::nullopt : std::optional(row->second);
}

Finding about_gpu(int gpu, Rule rule, const std::string& what, std::string fix) {
  return {rule, cuda::describe_gpu(gpu) + " " + what, std::move(fix), {}, cuda::capability_text(gpu)};
}

/// A new GPU needs a new driver whatever the release holds, so that does not count as the release's driver
/// floor, unless no other GPU is compared.
int driver_floor(const Snapshot& side, const std::set<int>& gpus) {
  int of_code = 0;
  int least = 0;
  for (const auto& [gpu, support] : side.gpus) {
    if (!gpus.contains(gpu) || support.min_driver == 0) continue;
    if (support.min_driver > cuda::first_driver_of(gpu)) of_code = std::max(of_code, support.min_driver);
    least = least == 0 ? support.min_driver : std::min(least, support.min_driver);
  }
  return std::max(of_code, least);
}

void compare_gpus(Diff& diff, const DiffOptions& options) {
  std::set<int> gpus(options.gpus.begin(), options.gpus.end());
  for (const Snapshot* side : {&diff.before, &diff.after}) {
    for (const auto& [gpu, support] : side->gpus) {
      if (options.gpus.empty()) gpus.insert(gpu);
    }
  }
  diff.driver_before = driver_floor(diff.before, gpus);
  diff.driver_after = driver_floor(diff.after, gpus);
  for (const int gpu : gpus) {
    const auto before = support_of(diff.before, gpu);
    const auto after = support_of(diff.after, gpu);
    if (before && after) {
      if (*before != *after) diff.gpus.push_back({gpu, kind_of_change(*before, *after), *before, *after});
    } else if (before ? before->runs() : !after || !after->runs()) {
      // One side has no verdict for this GPU, so it may have been lost. That is an error only if the old side
      // shows that it ran.
      diff.findings.push_back(about_gpu(gpu,
                                        Rule("gpu-unrecorded", before ? Severity::error : Severity::warning),
                                        "has no row in " + (before ? diff.after : diff.before).name,
                                        "compare the archives instead of their manifests"));
    }
  }
}

/// Capabilities, by what they have in common.
using GpuGroups = std::map<std::string, Strings>;

Findings warn_of_groups(Rule rule, const GpuGroups& groups) {
  Findings findings;
  for (const auto& [what, gpus] : groups) findings.push_back({rule, "on " + join(gpus, ", ") + ", " + what});
  return findings;
}

Findings check_gpu_changes(const std::vector<GpuChange>& changes) {
  Findings findings;
  GpuGroups moved;
  GpuGroups older;
  for (const auto& [gpu, kind, before, after] : changes) {
    if (kind == ChangeKind::lost) {
      findings.push_back(
          about_gpu(gpu, "gpu-lost", "ran " + before.image + ", and now cannot run",
                    "put that target back, or leave the GPU out of --gpus if dropping it is meant"));
    } else if (before.runs() && after.status == audit::Status::unknown) {
      findings.push_back(about_gpu(gpu, Rule("gpu-unrecorded", Severity::warning),
                                   "ran " + before.image + ", and now that is unknown",
                                   "`cuship audit` says why"));
    } else if (before.status == audit::Status::unknown && after.status == audit::Status::none) {
      findings.push_back(about_gpu(gpu, Rule("gpu-unrecorded", Severity::warning),
                                   "may have run, and now cannot",
                                   "`cuship audit` on the old release says why that is unknown"));
    } else if (kind == ChangeKind::to_jit) {
      moved["native code gave way to " + after.image + ", which is compiled at the first start"].push_back(
          cuda::capability_text(gpu));
    }
    if (after.runs() && after.cuda_arch < before.cuda_arch) {
      older[fmt::format("the code is now older: __CUDA_ARCH__ {}", after.cuda_arch)].push_back(
          cuda::capability_text(gpu));
    }
  }
  append(findings, warn_of_groups("gpu-moved-to-jit", moved));
  append(findings, warn_of_groups("gpu-older-code", older));
  return findings;
}

/// One finding for all the GPUs whose driver rose alike.
Findings check_driver_rises(const std::vector<GpuChange>& changes, std::optional<int> allowed) {
  std::map<std::pair<int, int>, Strings> rises;
  for (const auto& [gpu, kind, before, after] : changes) {
    if (before.min_driver > 0 && after.min_driver > before.min_driver) {
      rises[{before.min_driver, after.min_driver}].push_back(cuda::capability_text(gpu));
    }
  }
  Findings findings;
  for (const auto& [drivers, gpus] : rises) {
    const bool fine = allowed && drivers.second <= *allowed;
    findings.push_back(
        {Rule("driver-floor-rose", fine ? Severity::note : Severity::error),
         fmt::format("the oldest driver rose from {} to {} for {}", drivers.first, drivers.second,
                     join(gpus, ", ")),
         fine ? ""
              : fmt::format("`cuship audit` names the cause; pass --driver {} if the rise is meant",
                            drivers.second)});
  }
  return findings;
}

Findings check_library_rises(const Diff& diff, const std::optional<Version>& allowed) {
  // A side that asks for nothing counts as running on the oldest system that CUDA has supported.
  const audit::Distribution oldest = audit::oldest_distribution_with({}).value();
  const auto allowed_system = allowed ? audit::oldest_distribution_with(*allowed) : std::nullopt;
  Findings findings;
  const auto check = [&](Rule rule, const char* library, const std::optional<Version>& before,
                         const std::optional<Version>& after, const Version& least, bool fine) {
    if (!after || *after <= before.value_or(least)) return;
    findings.push_back(
        {Rule(rule, fine ? Severity::note : Severity::error),
         fmt::format("the oldest {} rose from {} to {}", library, before ? to_string(*before) : "any",
                     to_string(*after)),
         fine ? "" : "build on the same system as before, or pass --glibc with the oldest that must work"});
  };
  check("glibc-floor-rose", "glibc", diff.before.glibc, diff.after.glibc, oldest.glibc,
        allowed && diff.after.glibc <= allowed);
  check("libstdcxx-floor-rose", "libstdc++ (GLIBCXX)", diff.before.libstdcxx, diff.after.libstdcxx,
        oldest.glibcxx, allowed && (!allowed_system || diff.after.libstdcxx <= allowed_system->glibcxx));
  return findings;
}

std::vector<AmountChange> compare_files(const Snapshot& before, const Snapshot& after) {
  Amounts old_files = before.files;
  Amounts new_files = after.files;
  if (before.lone_file && after.lone_file) old_files.at(0).first = new_files.at(0).first;
  align_file_names(old_files, new_files);
  std::vector<AmountChange> changes = pair_amounts(old_files, new_files);
  const auto digests_of = [](const Amounts& files, const Strings& digests) {
    std::map<std::string, std::string> by_name;
    for (std::size_t i = 0; i < digests.size(); ++i) by_name[files.at(i).first] += digests[i];
    return by_name;
  };
  auto old_digests = digests_of(old_files, before.file_digests);
  auto new_digests = digests_of(new_files, after.file_digests);
  for (AmountChange& change : changes)
    change.other_content =
        change.before == change.after && old_digests[change.name] != new_digests[change.name];
  std::erase_if(changes, [](const AmountChange& change) {
    return change.before == change.after && !change.other_content;
  });
  std::ranges::stable_sort(changes, std::greater(),
                           [](const AmountChange& change) { return std::abs(change.growth()); });
  return changes;
}

}  // namespace

std::string_view to_string(GpuChange::Kind kind) {
  constexpr std::string_view names[] = {"gained", "lost", "to-jit", "to-native", "changed"};
  return names[static_cast<int>(kind)];
}

Diff compare(Snapshot before, Snapshot after, const DiffOptions& options) {
  // A library of NVIDIA's that only one side bundles was needed by the other too, with the same limits.
  if (before.nvidia_libraries != after.nvidia_libraries) {
    before.gpus = before.own_gpus;
    after.gpus = after.own_gpus;
  }
  Diff diff{std::move(before), std::move(after)};
  compare_gpus(diff, options);
  append(diff.findings, check_gpu_changes(diff.gpus));
  append(diff.findings, check_driver_rises(diff.gpus, options.driver));
  append(diff.findings, check_library_rises(diff, options.glibc));
  diff.files = compare_files(diff.before, diff.after);
  diff.images = pair_amounts(diff.before.images, diff.after.images);
  if (!diff.before.phases.empty() && !diff.after.phases.empty())
    diff.phases = pair_amounts(diff.before.phases, diff.after.phases);
  return diff;
}

Diff diff_releases(const fs::path& before, const fs::path& after, const DiffOptions& options) {
  Snapshot old_side = take_snapshot(before, options.gpus);
  std::vector<int> gpus = options.gpus;
  for (const auto& [gpu, support] : old_side.gpus) gpus.push_back(gpu);
  return compare(std::move(old_side), take_snapshot(after, gpus), options);
}

}  // namespace cuship::manifest
