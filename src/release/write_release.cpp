#include "release/write_release.hpp"

#include <fmt/format.h>

#include "base/sha256.hpp"
#include "manifest/release_folder.hpp"
#include "package/sbom.hpp"
#include "probe/history.hpp"

namespace cuship::release {
namespace {

manifest::Asset asset_of(const archive::Written& file) {
  return {to_text(file.path.filename()), file.bytes, file.sha256};
}

using Manifests = std::map<std::string, manifest::Manifest>;

/// The name of a file of `theirs` that `ours` would overwrite with other bytes. Empty if there is none.
std::string overwritten_asset(const plan::Plan& plan, const manifest::Manifest& ours,
                              const manifest::Manifest& theirs) {
  for (const manifest::Asset& old : theirs.assets()) {
    const auto replaces_it = [&](const manifest::Asset& asset) {
      return lower(asset.name) == lower(old.name) && asset.sha256 != old.sha256;
    };
    if (std::ranges::any_of(ours.assets(), replaces_it) && fs::exists(plan.options.out / to_path(old.name)))
      return old.name;
  }
  return {};
}

/// The releases in the output folder that `ours` takes the place of. Throws if it would damage another
/// variant's, since a wheel's name and an attachment's are not known when the matrix is checked.
Manifests replaced_releases(const plan::Plan& plan, const manifest::Manifest& ours,
                            const Manifests& present) {
  Manifests replaced;
  for (const auto& [file, other] : present) {
    const std::string overwritten = overwritten_asset(plan, ours, other);
    const bool is_same_variant = other.project == ours.project && other.variant.name == plan.variant.name;
    if (to_path(file) == plan.release_files.value().manifest.filename() ||
        (is_same_variant && (other.version == ours.version || !overwritten.empty()))) {
      replaced.emplace(file, other);
    } else if (!overwritten.empty()) {
      throw Error(Failure::input, {{"name-taken",
                                    fmt::format("the variants '{}' and '{}' both write {}",
                                                other.variant.name, plan.variant.name, overwritten),
                                    "tell their files apart, as `local-version` does for wheels, or give "
                                    "each its own --out; if that release is no longer wanted, delete " +
                                        to_text(plan.options.out / to_path(file)),
                                    plan.variant.place("name")}});
    }
  }
  return replaced;
}

Findings check_all_dirty(const plan::Plan& plan, const Manifests& replaced, const Strings& changed) {
  for (const auto& [file, other] : replaced) {
    const auto is_there = [&](const manifest::Archive& archive) {
      return fs::exists(plan.options.out / to_path(archive.name));
    };
    if (changed.empty() || other.source.dirty.value_or(true) ||
        std::ranges::none_of(other.archives, is_there))
      continue;
    return {{"name-taken",
             fmt::format("this is a release of the clean commit {}, and a build with uncommitted changes "
                         "({}) would replace it",
                         other.source.commit.value_or("").substr(0, 7), first_few(changed, 3)),
             "commit the changes, build with another --out or --version, or delete this file",
             {to_text(plan.options.out / to_path(file))}}};
  }
  return {};
}

/// Drops the files of the releases that are replaced, but for those that `ours` or another release there
/// lists too.
void drop_replaced(const plan::Plan& plan, const manifest::Manifest& ours, const Manifests& replaced,
                   const Manifests& present, manifest::IncomingRelease& incoming) {
  manifest::Checksums files;
  for (const auto& [file, other] : replaced) {
    files[file] = sha256_file(plan.options.out / to_path(file));
    for (const manifest::Asset& asset : other.assets()) files[asset.name] = asset.sha256;
  }
  for (const auto& [file, other] : present) {
    if (replaced.contains(file)) continue;
    for (const manifest::Asset& asset : other.assets()) files.erase(asset.name);
  }
  for (const manifest::Asset& asset : ours.assets()) files.erase(asset.name);
  incoming.replace(std::move(files));
}

}  // namespace

Findings check_keeps_clean_release(const plan::Plan& plan, const Strings& changed) {
  if (changed.empty()) return {};
  const manifest::Manifest ours{plan.name, plan.facts.source.version};
  return check_all_dirty(plan, replaced_releases(plan, ours, manifest::manifests_in(plan.options.out)),
                         changed);
}

WrittenRelease write_release(const plan::Plan& plan, const std::vector<package::PackedFile>& packed,
                             const std::vector<archive::Written>& attachments, const package::Bundle& bundle,
                             const std::optional<KeptWheels>& kept, manifest::Manifest manifest) {
  for (const package::PackedFile& one : packed) {
    manifest.archives.push_back({asset_of(one.file), one.artifact->kind == plan::Artifact::Kind::runtime,
                                 one.members, one.artifact->extra_name, one.packed_sha256,
                                 one.artifact->part.name, one.torch});
  }
  std::ranges::transform(attachments, std::back_inserter(manifest.attachments), asset_of);
  if (kept) add_kept_files(*kept, manifest);
  manifest::IncomingRelease incoming(plan.options.out);
  const Manifests present = manifest::manifests_in(plan.options.out);
  const Manifests replaced = replaced_releases(plan, manifest, present);
  if (const Findings refusal = check_all_dirty(plan, replaced, manifest.source.changed); !refusal.empty())
    throw Error(Failure::check, refusal);
  drop_replaced(plan, manifest, replaced, present, incoming);

  std::vector<archive::Written> archives;
  archives.reserve(packed.size());
  for (const package::PackedFile& one : packed) archives.push_back(incoming.take(one.file));
  for (const archive::Written& file : attachments) incoming.take(file);
  const plan::ReleaseFiles& files = plan.release_files.value();
  if (files.sbom) {
    const package::SbomSubject subject{plan.name, plan.facts.source.version, plan.variant.name,
                                       plan.facts.toolkit ? to_string(plan.facts.toolkit->version) : ""};
    manifest.sbom =
        asset_of(incoming.write(files.sbom->filename(), package::cyclonedx_document(subject, bundle)));
  }
  incoming.write(files.manifest.filename(), manifest::to_json_text(manifest));
  incoming.commit();

  plan::Measurements measured =
      probe::load_measurements(plan.facts.cache_folder, plan.name, plan.variant.name);
  measured.archive_bytes = std::ranges::max(archives, {}, &archive::Written::bytes).bytes;
  return {std::move(manifest), std::move(archives), probe::save_measurements(plan, measured)};
}

}  // namespace cuship::release
