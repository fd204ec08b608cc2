#include "size/thin_folder.hpp"

#include <fmt/format.h>

#include <mutex>

#include "archive/entry.hpp"
#include "audit/code.hpp"
#include "base/mapped_file.hpp"
#include "base/parallel.hpp"
#include "binary/fatbin.hpp"
#include "cuda/libraries.hpp"
#include "size/candidates.hpp"
#include "size/thin_file.hpp"

namespace cuship::size {
namespace {

/// What follows a file's name in that of a signature or a checksum of it.
constexpr std::string_view seal_endings[] = {".sig",      ".asc",           ".sign",   ".p7s",   ".minisig",
                                             ".sigstore", ".sigstore.json", ".bundle", ".cat",   ".hmac",
                                             ".md5",      ".sha1",          ".sha256", ".sha512"};

/// The files that have a signature or a checksum beside them, or beside a link to them.
std::set<fs::path> sealed_files(const fs::path& folder, const audit::Inventory& inventory) {
  std::set<fs::path> files;
  const auto note = [&](const auto& item) {
    for (const std::string_view ending : seal_endings) {
      if (item.tree == 0 && item.inner_path.ends_with(ending))
        files.insert(
            resolved(folder / to_path(item.inner_path.substr(0, item.inner_path.size() - ending.size()))));
    }
  };
  std::ranges::for_each(inventory.files, note);
  std::ranges::for_each(inventory.links, note);
  return files;
}

class FolderThinner {
 public:
  FolderThinner(const fs::path& folder, const audit::Inventory& inventory, const std::vector<int>& gpus,
                const audit::Provenance& provenance)
      : folder_(resolved(folder)),
        sealed_(sealed_files(folder, inventory)),
        gpus_(gpus),
        request_{.provenance = provenance} {}

  std::vector<Cut> cuts_in(const audit::InventoryFile& file) {
    const auto file_reason = reason_to_leave_file(file);
    std::vector<Cut> cuts;
    for (const binary::Module& module : file.binary->modules) {
      auto reason = file_reason ? file_reason : reason_to_leave(module);
      if (request_.provenance.nvidia_marks.contains(module.mark)) reason = nvidias;
      if (reason) {
        if (module.images.size() < 2) continue;
        left_[*reason].files.insert(file.path);
        left_[*reason].bytes += module.stored_bytes();
      } else if (auto kept = images_to_keep(gpus_, module, file.binary->os.value_or(Os::linux_os));
                 kept.size() < module.images.size()) {
        cuts.push_back({&module, std::move(kept)});
      }
    }
    return cuts;
  }

  Findings notes() const {
    Findings findings;
    for (const auto& [reason, left] : left_) {
      findings.push_back(
          {"left-whole", fmt::format("{} of fatbins in {} are left whole: {}", format_size(left.bytes),
                                     first_few({left.files.begin(), left.files.end()}, 3), reason)});
    }
    return findings;
  }

 private:
  static constexpr std::string_view nvidias = "they are NVIDIA's";

  struct Left {
    std::set<std::string> files;
    std::uint64_t bytes = 0;
  };

  std::optional<std::string_view> reason_to_leave_file(const audit::InventoryFile& file) const {
    const auto is_compiled_here = [&](const binary::Module& module) {
      return request_.provenance.origins.contains(module.mark);
    };
    // A library that only has the name of one of NVIDIA's gets the benefit of the doubt.
    if (audit::is_vendor_library(file, request_) ||
        (cuda::find_library_file(archive::leaf_of(file.inner_path)) != nullptr &&
         std::ranges::none_of(file.binary->modules, is_compiled_here)))
      return nvidias;
    if (file.tree != 0) return "they are inside an archive";
    if (!file.binary->problems.empty()) return "their file could not be read whole";
    if (file.binary->is_signed || sealed_.contains(folder_ / to_path(file.inner_path)))
      return "their file is signed, or has a checksum beside it; sign after thinning";
    return std::nullopt;
  }

  const fs::path folder_;
  const std::set<fs::path> sealed_;
  const std::vector<int>& gpus_;
  const audit::Request request_;
  std::map<std::string_view, Left> left_;
};

void add_new_marks(audit::Origins& to, const audit::Origins& known, const std::vector<Cut>& cuts,
                   std::string_view part) {
  for (const Cut& cut : cuts) {
    const auto origin = known.find(cut.module->mark);
    if (origin == known.end()) continue;
    const binary::Container thinned =
        binary::read_containers(part, cut.module->offset, cut.module->stored_bytes()).at(0);
    to[binary::mark_of(thinned.payloads)].insert(origin->second.begin(), origin->second.end());
  }
}

}  // namespace

Thinned thin_folder(const fs::path& folder, const audit::Inventory& inventory, const std::vector<int>& gpus,
                    const fs::path& to, const audit::Provenance& provenance, int threads) {
  FolderThinner thinner(folder, inventory, gpus, provenance);
  Thinned result;
  std::vector<std::pair<const audit::InventoryFile*, std::vector<Cut>>> work;
  for (const audit::InventoryFile& file : inventory.files) {
    if (!file.binary || file.binary->modules.empty()) continue;
    std::vector<Cut> cuts = thinner.cuts_in(file);
    if (cuts.empty()) continue;
    result.files.insert(file.inner_path);
    fs::create_directories((to / to_path(file.inner_path)).parent_path());
    work.emplace_back(&file, std::move(cuts));
  }
  result.findings = thinner.notes();

  std::mutex mutex;
  parallel_for(work.size(), threads, [&](std::size_t index) {
    const auto& [file, cuts] = work[index];
    const fs::path source = folder / to_path(file->inner_path);
    const fs::path target = to / to_path(file->inner_path);
    const MappedFile whole(source);
    write_thinned(whole.bytes(), file->binary.value(), cuts, target);
    fs::permissions(target, fs::status(source).permissions());
    const MappedFile part(target);
    if (const std::string how = difference_on(gpus, whole.bytes(), part.bytes()); !how.empty()) {
      throw Error(Failure::check, {{"part-differs",
                                    "the thinned file is not the same program: " + how,
                                    "if nothing else was changing the file, report this as a fault of cuship",
                                    {file->path}}});
    }
    const std::scoped_lock lock(mutex);
    add_new_marks(result.origins, provenance.origins, cuts, part.bytes());
  });
  return result;
}

}  // namespace cuship::size
