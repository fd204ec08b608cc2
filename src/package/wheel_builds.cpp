#include "package/wheel_builds.hpp"

#include <fmt/format.h>

#include "audit/acceptance.hpp"
#include "base/own_folder.hpp"
#include "base/parallel.hpp"
#include "package/pack.hpp"
#include "package/stage.hpp"
#include "package/wheel_file.hpp"

namespace cuship::package {
namespace {

using TorchKind = audit::TorchUse::Kind;

std::optional<cuda::TorchVersion> torch_version_of(const host::Python& python) {
  return python.torch ? std::optional(python.torch->version) : std::nullopt;
}

/// The members in which two wheels differ. The dist-info names the tools that made it, so it does not count.
Strings differing_members(const fs::path& one, const fs::path& other) {
  std::map<std::string, std::pair<std::string, std::string>> digests;
  for (const archive::HashedEntry& member : members_of(one)) digests[member.entry.name].first = member.sha256;
  for (const archive::HashedEntry& member : members_of(other))
    digests[member.entry.name].second = member.sha256;
  Strings names;
  for (const auto& [name, pair] : digests) {
    if (pair.first != pair.second && !glob_match("*.dist-info/**", name)) names.push_back(name);
  }
  return names;
}

/// Whether the promises of Python's stable ABI and of torch's let a wheel from `builder` stand in for
/// `other`'s.
bool is_stable_across(const fs::path& wheel, TorchKind use, const host::Python& builder,
                      const host::Python& other) {
  const bool is_abi3 = name_of_wheel(wheel).is_abi3();
  if (builder.name() != other.name() && !is_abi3) return false;
  if (use == TorchKind::stable && builder.torch && other.torch)
    return builder.torch->version.release() <= other.torch->version.release();
  return builder.name() != other.name() &&
         (use == TorchKind::none || torch_version_of(builder) == torch_version_of(other));
}

std::string title_with_path(const host::Python& python) {
  const bool has_own_torch = python.torch && python.torch_request.empty();
  return fmt::format("{}{} ({})", python.title(),
                     has_own_torch ? " and torch " + to_string(python.torch->version) : "",
                     to_text(python.path));
}

}  // namespace

std::string version_and_tags(const fs::path& wheel) {
  const std::string name = to_text(wheel.filename());
  return name.substr(name.find('-') + 1);
}

bool WheelBuilds::take_earlier_wheels(const host::Python& python, Log& log) {
  for (Build& build : builds_) {
    const host::Python& builder = *build.pythons.front();
    const auto serves = [&](const fs::path& wheel) {
      return name_of_wheel(wheel).is_abi3() && can_install(python, name_of_wheel(wheel));
    };
    // An archive may hold other files for each Python.
    if (plan_.variant.packs_archives() || builder.name() == python.name() ||
        torch_version_of(builder) != torch_version_of(python) ||
        !std::ranges::all_of(wheels_in(build.folder), serves))
      continue;
    log.say(fmt::format("the abi3 wheel of Python {} also serves {}", builder.name(), python.title()));
    build.pythons.push_back(&python);
    return true;
  }
  return false;
}

void WheelBuilds::stage(const host::Python& python, Log& log) {
  const fs::path staged = plan_.workspace.wheel_stage();
  if (!plan_.is_shard) stage_by_patterns(plan_, staged);
  const std::vector<fs::path> wheels = wheels_in(staged);
  const bool has_none = wheels_for(wheels, python).empty();
  // A shard's wheels lack the other shards' code. They only tell whether they serve a later Python.
  if (plan_.is_shard && has_none) return;
  if (plan_.variant.releases_wheels() && has_none) {
    throw Error(Failure::input,
                "the build for " + python.title() + " staged no wheel that this Python can install",
                "have the command run ${CUSHIP_PYTHON}, and put its wheel in $CUSHIP_STAGE",
                plan_.variant.place("python"));
  }
  const fs::path& stage = plan_.artifacts.front().stage;
  const Build& build =
      builds_.emplace_back(Build{{&python}, stage / fmt::format("cuship-build-{}", builds_.size() + 1)});
  for (const fs::path& wheel : wheels) {
    const fs::path apart = build.folder / wheel.lexically_relative(staged);
    create_own_subfolder(apart.parent_path());
    fs::rename(wheel, apart);
  }
  if (!plan_.is_shard && fs::exists(staged)) merge_stage(staged, stage, python.title(), log);
}

void WheelBuilds::finish(Log& log) {
  std::vector<FinishedWheel> wheels;
  std::vector<const Build*> owners;
  for (const fs::path& wheel : wheels_in(plan_.artifacts.front().stage)) {
    const auto build =
        std::ranges::find_if(builds_, [&](const Build& one) { return is_within(wheel, one.folder); });
    wheels.push_back({wheel});
    owners.push_back(build == builds_.end() ? nullptr : &*build);
  }
  parallel_for(plan_.variant.releases_wheels() ? wheels.size() : 0, plan_.parallelism.jobs,
               [&](std::size_t i) {
                 wheels[i] = finish_wheel(plan_, wheels[i].path,
                                          owners[i] != nullptr ? owners[i]->pythons.front() : nullptr, log);
               });
  for (const FinishedWheel& wheel : wheels) log.check(wheel.findings);
  for (const Build& build : builds_) {
    for (std::size_t i = 0; i < wheels.size(); ++i) {
      if (owners[i] == &build) place(wheels[i], build, log);
    }
    remove_own_subfolder(build.folder);
  }
}

void WheelBuilds::place(const FinishedWheel& wheel, const Build& build, Log& log) {
  const fs::path target = plan_.artifacts.front().stage / wheel.path.lexically_relative(build.folder);
  Origin& origin = origins_[version_and_tags(target)];
  origin.pythons.insert(origin.pythons.end(), build.pythons.begin(), build.pythons.end());
  origin.torch_use = std::max(origin.torch_use, wheel.torch_use);
  if (!fs::exists(target)) return fs::rename(wheel.path, target);

  const host::Python& first = *origin.pythons.front();
  const host::Python& second = *build.pythons.front();
  Strings differing = differing_members(target, wheel.path);
  if (origin.torch_use == TorchKind::cpp && first.torch && second.torch &&
      first.torch->version.release() != second.torch->version.release())
    differing.insert(differing.begin(), "the torch that they need");
  if (differing.empty() || is_stable_across(target, origin.torch_use, first, second)) return;
  const std::string name = to_text(target.filename());
  log.check(audit::apply_acceptances(
      {{"wheels-differ",
        fmt::format("{} and {} both give {}, and the two differ in {}", title_with_path(first),
                    title_with_path(second), name, first_few(differing, 3)),
        torch_version_of(first) != torch_version_of(second)
            ? "list the versions under `torch`, and leave `local-version` out, so that each wheel gets a "
              "label"
            : "have the project tag each wheel for its Python or, if the first serves both, accept this "
              "finding",
        plan_.variant.place("python"), name}},
      plan_.variant.accept));
}

bool WheelBuilds::is_for(const fs::path& wheel, const host::Python& python) const {
  const auto origin = origins_.find(version_and_tags(wheel));
  return origin == origins_.end() || has(origin->second.pythons, &python);
}

std::string WheelBuilds::torch_of(const fs::path& wheel) const {
  const auto origin = origins_.find(version_and_tags(wheel));
  if (origin == origins_.end()) return {};
  const host::Python& builder = *origin->second.pythons.front();
  const bool counts = origin->second.torch_use != TorchKind::none || !builder.torch_request.empty();
  return counts && builder.torch ? to_string(builder.torch->version) : "";
}

}  // namespace cuship::package
