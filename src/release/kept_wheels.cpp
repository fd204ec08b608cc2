#include "release/kept_wheels.hpp"

#include "base/sha256.hpp"
#include "manifest/release_folder.hpp"
#include "manifest/variant_json.hpp"
#include "package/wheel_builds.hpp"
#include "package/wheel_file.hpp"

namespace cuship::release {
namespace {

bool is_wheel_asset(const manifest::Asset& asset) { return asset.name.ends_with(".whl"); }

void require_same_release(const manifest::Manifest& earlier, const config::Variant& now,
                          const plan::Plan& plan, const fs::path& file) {
  const auto refusal = [&](const std::string& why, const std::string& fix) {
    return Error(Failure::input, "--only-missing cannot add to this release, since " + why,
                 fix + ", or build it all again without --only-missing", {to_text(file)});
  };
  if (earlier.source.dirty.value_or(false))
    throw refusal("it was built with uncommitted changes", "commit them");
  if (const std::string commit = earlier.source.commit.value_or(""); commit != plan.facts.source.commit)
    throw refusal("it is of another commit",
                  "check out " + (commit.empty() ? "its source" : commit.substr(0, 7)));
  Strings keys;
  for (const Json& change :
       Json::diff(manifest::variant_json(earlier.variant), manifest::variant_json(now))) {
    const std::string key = split(change.at("path").get<std::string>(), "/").at(0);
    // Whether there is a sysroot is known only once it is installed, and the audit holds all wheels to
    // `glibc`.
    if (!has(Strings{"python", "torch", "exclude", "smoke", "accept", "sysroot"}, key) && !has(keys, key))
      keys.push_back(key);
  }
  if (!keys.empty())
    throw refusal("the variant now has another " + join(keys, ", "), "change only `python` and `torch`");
}

/// Takes the files that the folder lacks out of `earlier`, each wheel with its parts. Returns whether there
/// were any.
bool forget_lost_files(manifest::Manifest& earlier, const fs::path& out) {
  Strings lost;
  for (const manifest::Asset& asset : earlier.assets()) {
    const fs::path file = out / to_path(asset.name);
    if (!fs::is_regular_file(file) || sha256_file(file) != asset.sha256)
      lost.push_back(package::version_and_tags(file));
  }
  const auto is_lost = [&](const manifest::Asset& asset) {
    return has(lost, package::version_and_tags(to_path(asset.name)));
  };
  std::erase_if(earlier.archives, is_lost);
  std::erase_if(earlier.attachments, is_lost);
  return !lost.empty();
}

bool has_wheel_for(const manifest::Manifest& earlier, const host::Python& python) {
  const auto request = cuda::TorchVersion::parse(python.torch_request);
  return std::ranges::any_of(earlier.archives, [&](const manifest::Archive& archive) {
    const auto torch = cuda::TorchVersion::parse(archive.torch);
    return is_wheel_asset(archive) &&
           package::can_install(python, package::name_of_wheel(to_path(archive.name))) &&
           (!request || (torch && torch->release() == request->release()));
  });
}

}  // namespace

std::vector<fs::path> KeptWheels::wheels(const fs::path& out, const std::string& part) const {
  std::vector<fs::path> files;
  for (const manifest::Archive& archive : manifest.archives) {
    if (is_wheel_asset(archive) && archive.part == part) files.push_back(out / to_path(archive.name));
  }
  return files;
}

MissingWork find_missing_work(const config::Variant& variant, const plan::Plan& plan) {
  if (const Findings faults = errors_in(manifest::recover_release_folder(plan.options.out)); !faults.empty())
    throw Error(Failure::system, faults);
  const fs::path& file = plan.release_files.value().manifest;
  if (!fs::exists(file)) return {variant};
  using manifest::Section;
  KeptWheels kept{manifest::read_manifest(file, Section::provenance | Section::variant | Section::compiles),
                  manifest::resolved_variant(plan)};
  require_same_release(kept.manifest, kept.whole, plan, file);
  const bool has_lost_files = forget_lost_files(kept.manifest, plan.options.out);

  config::Variant rest = variant;
  for (const config::WheelBuild& build :
       variant.releases_wheels() ? variant.wheel_builds() : std::vector<config::WheelBuild>{}) {
    const auto is_missing = [&](const host::Python& python) {
      return build == config::WheelBuild{python.request, python.torch_request} &&
             !has_wheel_for(kept.manifest, python);
    };
    if (std::ranges::none_of(plan.facts.pythons, is_missing)) rest.excluded.push_back(build);
  }
  const bool lacks_wheels = variant.releases_wheels() && !rest.wheel_builds().empty();
  if (!lacks_wheels && !has_lost_files) return {};
  // An archive holds the files of every Python, and an sdist is built along with a wheel.
  if (!lacks_wheels || variant.packs_archives()) return {variant};
  if (!std::ranges::all_of(kept.manifest.archives, is_wheel_asset))
    std::erase(rest.formats, config::sdist_format);
  return {std::move(rest), std::move(kept)};
}

void add_kept_compiles(const KeptWheels& kept, audit::Provenance& provenance, audit::Gates& gates) {
  const manifest::Compiles& earlier = kept.manifest.compiles;
  for (const auto& [mark, files] : earlier.provenance.origins)
    provenance.origins[mark].insert(files.begin(), files.end());
  provenance.nvidia_marks.insert(earlier.provenance.nvidia_marks.begin(),
                                 earlier.provenance.nvidia_marks.end());
  for (const auto& [substitution, comparison] : earlier.gates.compared)
    gates.compared[substitution].add(comparison);
}

void add_kept_files(const KeptWheels& kept, manifest::Manifest& manifest) {
  const auto add_others = [](auto& ours, const auto& earlier, const auto& name_of) {
    for (const auto& item : earlier) {
      if (!has(ours, std::invoke(name_of, item), name_of)) ours.push_back(item);
    }
  };
  add_others(manifest.archives, kept.manifest.archives, &manifest::Asset::name);
  add_others(manifest.attachments, kept.manifest.attachments, &manifest::Asset::name);
  add_others(manifest.unsigned_files, kept.manifest.unsigned_files,
             [](const archive::HashedEntry& member) { return member.entry.name; });
  manifest.tools.insert(kept.manifest.tools.begin(), kept.manifest.tools.end());
  manifest.variant.pythons = kept.whole.pythons;
  manifest.variant.excluded = kept.whole.excluded;
  manifest.variant.formats = kept.whole.formats;
}

}  // namespace cuship::release
