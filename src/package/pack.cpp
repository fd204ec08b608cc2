#include "package/pack.hpp"

#include <fmt/format.h>

#include <set>

#include "archive/checks.hpp"
#include "archive/listing.hpp"
#include "audit/acceptance.hpp"
#include "base/own_folder.hpp"
#include "base/parallel.hpp"
#include "base/sha256.hpp"
#include "binary/loader_name.hpp"
#include "package/sdist.hpp"
#include "package/wheel_builds.hpp"
#include "package/wheel_file.hpp"
#include "size/savings.hpp"

namespace cuship::package {
namespace {

/// An extra archive's links may lead into the main one, so the two are arranged together.
archive::Listing list_artifact(const plan::Plan& plan, const plan::Artifact& artifact) {
  const config::Variant& variant = plan.variant;
  archive::Entries entries = archive::read_folder(artifact.stage);
  std::set<std::string> own;
  for (const archive::Entry& entry : entries) own.insert(entry.name);
  const bool is_extra = artifact.kind == plan::Artifact::Kind::extra;
  std::set<std::string> borrowed;
  for (archive::Entry& entry : is_extra ? archive::read_folder(plan.workspace.stage()) : archive::Entries{}) {
    if (own.contains(entry.name)) continue;
    borrowed.insert(entry.name);
    entries.push_back(std::move(entry));
  }
  archive::Listing listing = archive::arrange(std::move(entries), {.link_duplicates = variant.link_duplicates,
                                                                   .flatten_links = variant.flatten_links,
                                                                   .for_windows = variant.os == Os::windows,
                                                                   .for_zip = has(variant.formats, "zip"),
                                                                   .loader_name = binary::loader_name_of});
  std::erase_if(listing.entries, [&](const archive::Entry& entry) { return borrowed.contains(entry.name); });
  return listing;
}

void pack_archives(const plan::Plan& plan, const plan::Artifact& artifact, std::vector<PackedFile>& packed,
                   Log& log) {
  const config::Variant& variant = plan.variant;
  const archive::Listing listing = list_artifact(plan, artifact);
  log.check(audit::apply_acceptances(listing.findings, variant.accept));
  const auto is_wheel = [](const archive::Entry& entry) { return entry.name.ends_with(".whl"); };
  if (!variant.releases_wheels() && std::ranges::all_of(listing.entries, is_wheel)) {
    log.check({{"wheel-in-archive", "the archive holds only wheels, and pip cannot install them from there",
                "write `formats: [whl]` to release the wheels themselves", variant.place("formats")}});
  }
  std::vector<fs::path> outputs;
  outputs.reserve(artifact.files.size());
  for (const fs::path& file : artifact.files) outputs.push_back(plan.workspace.packed() / file.filename());
  const std::vector<archive::Written> files =
      archive::write_archives(listing.entries, outputs,
                              {.threads = plan.facts.resources.cores,
                               .prefix = variant.prefix,
                               .effort = archive::parse_effort(variant.effort),
                               .timestamp = archive::parse_source_date(plan.source_date),
                               .verify = true,
                               .on_progress = [&](double fraction) { log.progress(fraction); }});
  const Members members = hashed_members(plan, listing.entries, variant.prefix);
  for (const archive::Written& file : files) {
    log.check(audit::apply_acceptances(file.findings, variant.accept));
    packed.push_back({&artifact, file, members});
  }
}

void copy_wheels(const plan::Plan& plan, const plan::Artifact& artifact, const WheelBuilds& builds,
                 std::vector<PackedFile>& packed, Log& log) {
  create_own_subfolder(plan.workspace.packed());
  const std::vector<fs::path> wheels = wheels_in(artifact.stage);
  if (wheels.empty())
    throw Error(Failure::input, "`before-pack` has left no wheel in the stage", "",
                plan.variant.place("before-pack"));
  for (const fs::path& wheel : wheels) {
    const fs::path copy = plan.workspace.packed() / to_path(to_string(name_of_wheel(wheel)));
    if (!fs::copy_file(wheel, copy, fs::copy_options::skip_existing))
      log.check({{"stage-collision",
                  "two staged wheels have this name",
                  "stage only one of them",
                  {to_text(wheel)}}});
    PackedFile& one = packed.emplace_back(PackedFile{&artifact, describe_file(copy), members_of(copy)});
    one.torch = builds.torch_of(copy);
    for (const host::Python& python : plan.facts.pythons) {
      if (builds.is_for(copy, python)) one.pythons.push_back(&python);
    }
  }
}

void copy_sdist(const plan::Plan& plan, const plan::Artifact& artifact, std::vector<PackedFile>& packed) {
  create_own_subfolder(plan.workspace.packed());
  const fs::path sdist = staged_sdist(artifact);
  const fs::path copy = plan.workspace.packed() / sdist.filename();
  fs::copy_file(sdist, copy);
  packed.push_back({&artifact, describe_file(copy), members_of(copy)});
}

}  // namespace

Members hashed_members(const plan::Plan& plan, const archive::Entries& entries, const std::string& prefix) {
  Members members;
  for (archive::Entry entry : entries) {
    if (entry.type == archive::EntryType::folder) continue;
    entry.name = archive::name_in(prefix, entry.name);
    members.push_back({std::move(entry)});
  }
  parallel_for(members.size(), plan.facts.resources.cores, [&](std::size_t i) {
    if (members[i].entry.type == archive::EntryType::file)
      members[i].sha256 = sha256_file(members[i].entry.source);
  });
  return members;
}

Members members_of(const fs::path& file) {
  Members members = archive::list_archive(file);
  std::erase_if(members, [](const archive::HashedEntry& member) {
    return member.entry.type == archive::EntryType::folder;
  });
  return members;
}

archive::Written describe_file(const fs::path& file) {
  return {file, fs::file_size(file), sha256_file(file)};
}

void keep_only_wheels(const plan::Plan& plan, const plan::Artifact& lead, Log& log) {
  if (lead.kind != plan::Artifact::Kind::wheels) return;
  const fs::path& stage = lead.stage;
  const std::vector<fs::path> wheels = wheels_in(stage);
  Strings names;
  for (const archive::Entry& entry : archive::read_folder(stage)) {
    const fs::path path = stage / to_path(entry.name);
    if (entry.type == archive::EntryType::folder || has(wheels, path)) continue;
    names.push_back(entry.name);
    const fs::path aside = plan.workspace.of_part(lead.part.name) / "not-released" / to_path(entry.name);
    create_own_subfolder(aside.parent_path());
    fs::rename(path, aside);
  }
  if (names.empty()) return;
  std::ranges::sort(names);
  log.check(audit::apply_acceptances(
      {{"not-released", "only wheels are released, and the stage also has " + first_few(names, 5),
        "add a format such as tar.zst for them; a signature is released if `after-pack` makes it",
        plan.variant.place("formats")}},
      plan.variant.accept));
}

std::vector<PackedFile> pack_artifacts(const plan::Plan& plan, const WheelBuilds& builds, Log& log) {
  std::vector<PackedFile> packed;
  for (const plan::Artifact& artifact : plan.artifacts) {
    if (!fs::exists(artifact.stage)) continue;
    if (artifact.kind == plan::Artifact::Kind::wheels) {
      copy_wheels(plan, artifact, builds, packed, log);
    } else if (artifact.kind == plan::Artifact::Kind::sdist) {
      copy_sdist(plan, artifact, packed);
    } else {
      pack_archives(plan, artifact, packed, log);
    }
  }
  return packed;
}

Findings check_sizes(const plan::Plan& plan, const std::vector<PackedFile>& packed,
                     const audit::Report& audit, const audit::Request& request) {
  Strings images;
  for (const audit::ImageSize& image : audit.images)
    images.push_back(image.image + " " + format_size(image.bytes));
  const std::uint64_t before = plan.facts.measured.archive_bytes;
  Findings findings;
  for (const PackedFile& one : packed) {
    archive::Written file = one.file;
    file.path = file.path.filename();
    archive::Entries entries;
    for (const archive::HashedEntry& member : one.members) entries.push_back(member.entry);
    Findings own = audit::apply_acceptances(archive::check_size(file, entries, plan.variant.max_size),
                                            plan.variant.accept);
    for (Finding& finding : own) {
      if (finding.severity != Severity::error) continue;
      if (before > 0 && before < file.bytes) {
        finding.message += fmt::format("\n  it has grown by {} since the last release built here",
                                       format_size(file.bytes - before));
      }
      if (!images.empty() && one.artifact == &plan.artifacts.front())
        finding.message += "\n  device code: " + join(images, ", ");
    }
    size::point_to_largest_saving(own, one.file.path, request.gates.all());
    append(findings, own);
  }
  return findings;
}

}  // namespace cuship::package
