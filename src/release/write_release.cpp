#include "release/write_release.hpp"

#include <fmt/format.h>

#include "manifest/release_folder.hpp"
#include "package/sbom.hpp"
#include "probe/history.hpp"

namespace cuship::release {
namespace {

manifest::Asset asset_of(const archive::Written& file) {
  return {to_text(file.path.filename()), file.bytes, file.sha256};
}

/// A wheel's name and an attachment's are known only now, so the matrix could not be checked for them.
void refuse_to_replace_other_variants(const plan::Plan& plan, const manifest::Manifest& ours) {
  for (const auto& [file, other] : manifest::manifests_in(plan.options.out)) {
    if (other.variant.name == plan.variant.name ||
        to_path(file) == plan.release_files.value().manifest.filename())
      continue;
    for (const manifest::Asset& theirs : other.assets()) {
      const auto replaces_it = [&](const manifest::Asset& asset) {
        return lower(asset.name) == lower(theirs.name) && asset.sha256 != theirs.sha256;
      };
      if (std::ranges::none_of(ours.assets(), replaces_it) ||
          !fs::exists(plan.options.out / to_path(theirs.name)))
        continue;
      throw Error(Failure::input, {{"name-taken",
                                    fmt::format("the variants '{}' and '{}' both write {}",
                                                other.variant.name, plan.variant.name, theirs.name),
                                    "tell their files apart, as `local-version` does for wheels, or give "
                                    "each its own --out; if that release "
                                    "is no longer wanted, delete " +
                                        to_text(plan.options.out / to_path(file)),
                                    plan.variant.place("name")}});
    }
  }
}

}  // namespace

WrittenRelease write_release(const plan::Plan& plan, const std::vector<package::PackedFile>& packed,
                             const std::vector<archive::Written>& attachments, const package::Bundle& bundle,
                             manifest::Manifest manifest) {
  for (const package::PackedFile& one : packed) {
    manifest.archives.push_back({asset_of(one.file), one.artifact->kind == plan::Artifact::Kind::runtime,
                                 one.members, one.artifact->extra_name, one.packed_sha256});
  }
  std::ranges::transform(attachments, std::back_inserter(manifest.attachments), asset_of);
  manifest::IncomingRelease incoming(plan.options.out);
  refuse_to_replace_other_variants(plan, manifest);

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
