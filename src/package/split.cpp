#include "package/split.hpp"

#include "archive/listing.hpp"
#include "audit/scan/scan.hpp"
#include "base/interrupt.hpp"
#include "base/own_folder.hpp"
#include "config/release_names.hpp"
#include "package/stage_audit.hpp"
#include "package/wheel_file.hpp"
#include "size/thin_folder.hpp"

namespace cuship::package {
namespace {

/// A folder of the whole release, read once for all the parts.
class WholeFolder {
 public:
  /// The files `left_out` go into no part.
  WholeFolder(const plan::Plan& plan, fs::path folder, const std::vector<fs::path>& left_out,
              audit::Provenance& provenance)
      : folder_(std::move(folder)),
        entries_(archive::read_folder(folder_)),
        threads_(plan.facts.resources.cores),
        provenance_(provenance) {
    const auto is_kept = [&](const std::string& name) { return !has(left_out, folder_ / to_path(name)); };
    std::erase_if(entries_, [&](const archive::Entry& entry) { return !is_kept(entry.name); });
    inventory_ = audit::scan({folder_}, {.depth = binary::Depth::headers,
                                         .threads = threads_,
                                         .inner_names = true,
                                         .marks = true,
                                         .keep = is_kept});
    add_nvidia_marks(provenance_, inventory_, plan);
  }

  /// The files are copied and not linked, since a hook may sign them in place.
  void copy_for(const plan::Part& part, const fs::path& to, Log& log) const {
    create_own_subfolder(to);
    const size::Thinned thinned =
        size::thin_folder(folder_, inventory_, part.gpus, to, provenance_, threads_);
    log.check(thinned.findings);
    for (const auto& [mark, files] : thinned.origins)
      provenance_.origins[mark].insert(files.begin(), files.end());
    for (const archive::Entry& entry : entries_) {
      throw_if_interrupted();
      const fs::path name = to_path(entry.name);
      if (entry.type == archive::EntryType::folder) fs::create_directories(to / name);
      if (entry.type == archive::EntryType::link) fs::copy_symlink(folder_ / name, to / name);
      if (entry.type == archive::EntryType::file && !thinned.files.contains(entry.name))
        fs::copy_file(entry.source, to / name);
    }
  }

 private:
  fs::path folder_;
  archive::Entries entries_;
  int threads_;
  audit::Provenance& provenance_;
  audit::Inventory inventory_;
};

}  // namespace

void fill_parts(const plan::Plan& plan, audit::Provenance& provenance, Log& log) {
  const std::vector<const plan::Artifact*> parts = plan.part_leads();
  const fs::path stage = plan.workspace.stage();
  const std::vector<fs::path> wheels =
      plan.variant.releases_wheels() ? wheels_in(stage) : std::vector<fs::path>{};
  const WholeFolder files(plan, stage, wheels, provenance);
  for (const plan::Artifact* lead : parts) files.copy_for(lead->part, lead->stage, log);

  std::set<std::string> packages;
  for (const fs::path& wheel : wheels)
    packages.insert(config::package_spelling(name_of_wheel(wheel).distribution));
  for (const fs::path& wheel : wheels) {
    const TempFolder unpacked(plan.workspace.root);
    const UnpackedWheel whole(wheel, unpacked.path());
    const WholeFolder members(plan, whole.folder(), {}, provenance);
    for (const plan::Artifact* lead : parts) {
      const TempFolder thinned(plan.workspace.root);
      members.copy_for(lead->part, thinned.path(), log);
      UnpackedWheel copy = whole.copied_to(lead->stage / wheel.lexically_relative(stage), thinned.path());
      copy.add_to_name(lead->part.name, packages);
      copy.pack(plan);
    }
  }
}

Findings in_part(const plan::Part& part, Findings findings) {
  for (Finding& finding : findings) finding.message.insert(0, "in the part '" + part.name + "', ");
  return findings;
}

}  // namespace cuship::package
