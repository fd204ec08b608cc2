#include "audit/scan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <thread>

#include "archive/reader.hpp"
#include "audit/scan_names.hpp"
#include "base/interrupt.hpp"
#include "base/mapped_file.hpp"
#include "base/parallel.hpp"

namespace cuship::audit {
namespace {

/// Enough to tell binaries, archives and linker scripts apart.
constexpr std::size_t scan_head_size = 1024;
/// A larger archive member goes to a temporary file, and a larger file gets all the threads.
constexpr std::uint64_t small_file_size = std::uint64_t{16} << 20;

constexpr std::string_view replace_the_file =
    "replace it with a whole copy, or audit the other files without it";

Finding unreadable_finding(const std::string& path, std::string_view reason, std::string_view fix = {}) {
  return {.rule = "unreadable",
          .message = fmt::format("cannot be audited: {}", reason),
          .fix = std::string(fix.empty() ? replace_the_file : fix),
          .location = {path},
          .subject = path};
}

Finding unreadable_finding(const std::string& path, const Error& error) {
  if (error.failure() != Failure::input) throw error;
  const Finding& cause = error.findings().front();
  return unreadable_finding(path, cause.message, cause.fix);
}

std::string path_under(const std::string& tree, std::string_view inner) {
  return fmt::format("{}{}{}", tree, tree.ends_with('/') ? "" : "/", inner);
}

/// One file's share of an inventory.
struct ScannedFile {
  InventoryFile file;
  Findings findings;
  bool is_archive = false;

  void read(std::string_view bytes, const binary::ReadOptions& options) {
    try {
      file.binary = binary::read_binary(bytes, options);
    } catch (const Error& error) {
      findings.push_back(unreadable_finding(file.path, error));
      return;
    }
    if (!file.binary) {
      check_name(bytes.substr(0, scan_head_size));
    } else if (const Strings& problems = file.binary->problems; !problems.empty()) {
      const std::string more = problems.size() > 1 ? fmt::format(" (and {} more)", problems.size() - 1) : "";
      findings.push_back(unreadable_finding(file.path, problems.front() + more));
    }
  }

  /// For a file in no format that we read.
  void check_name(std::string_view head) {
    if (const auto doubt = doubt_about(archive::leaf_of(file.inner_path), head)) {
      findings.push_back(unreadable_finding(file.path, doubt->reason, doubt->fix));
    }
  }
};

class Scanner {
 public:
  explicit Scanner(const ScanOptions& options)
      : limits_{.total_bytes = options.max_unpacked_bytes,
                .entries = options.max_entries,
                .nesting = options.max_nesting},
        read_options_{options.depth,
                      options.threads > 0
                          ? options.threads
                          : static_cast<int>(std::clamp(std::thread::hardware_concurrency(), 1U, 8U))} {}

  void add_path(const fs::path& path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (!fs::exists(status)) {
      throw Error(Failure::input, fmt::format("cannot read {}: {}", to_text(path),
                                              error ? error.message() : "it does not exist"));
    }
    if (fs::is_directory(status)) return add_folder(path);
    const MappedFile mapped(path);
    const std::string_view head = mapped.bytes().substr(0, scan_head_size);
    // A tar starts with a member's name, which may look like anything.
    if (archive::has_archive_magic(head)) return add_archive(path, to_text(path), false);
    add_lone_file(path, mapped.bytes());
  }

  Inventory finish() {
    const auto in_order = [](const auto& left, const auto& right) {
      return std::tie(left.tree, left.inner_path) < std::tie(right.tree, right.inner_path);
    };
    std::ranges::stable_sort(inventory_.files, in_order);
    std::ranges::stable_sort(inventory_.links, in_order);
    std::ranges::stable_sort(inventory_.findings, {}, &Finding::subject);
    return std::move(inventory_);
  }

 private:
  std::size_t add_tree(Tree tree) {
    inventory_.trees.push_back(std::move(tree));
    return inventory_.trees.size() - 1;
  }

  void add(ScannedFile scanned) {
    inventory_.files.push_back(std::move(scanned.file));
    append(inventory_.findings, scanned.findings);
  }

  void add_lone_file(const fs::path& path, std::string_view bytes) {
    const std::string name = to_text(path);
    ScannedFile scanned{{name, add_tree({Tree::Kind::file, name}), to_text(path.filename()), bytes.size()}};
    scanned.read(bytes, read_options_);
    if (scanned.file.binary) return add(std::move(scanned));
    if (!scanned.findings.empty()) throw Error(Failure::input, scanned.findings);
    throw Error(
        Failure::input, bytes.empty() ? "it is empty" : "it is neither a binary nor an archive",
        "give an ELF or PE file, an object, a static library, a fatbin, a cubin, a folder, a zip or a tar",
        {name});
  }

  /// Lists links as it goes, and returns the regular files.
  std::vector<ScannedFile> list_folder(const fs::path& root, std::size_t tree) {
    std::vector<ScannedFile> files;
    std::uint64_t entries = 0;
    for (Strings pending{""}; !pending.empty();) {
      throw_if_interrupted();
      const std::string folder = std::move(pending.back());
      pending.pop_back();
      try {
        for (const fs::directory_entry& entry : fs::directory_iterator(root / to_path(folder))) {
          if (++entries > limits_.entries) {
            throw Error(Failure::input,
                        fmt::format("it has more entries than the limit of {}", limits_.entries),
                        "audit a smaller folder", {to_text(root)});
          }
          const std::string inner = archive::name_in(folder, to_text(entry.path().filename()));
          const std::string path = path_under(to_text(root), inner);
          if (entry.is_symlink()) {
            inventory_.links.push_back({path, tree, inner, to_text(fs::read_symlink(entry.path()))});
          } else if (entry.is_directory()) {
            pending.push_back(inner);
            inventory_.folders.push_back({tree, inner});
          } else if (entry.is_regular_file()) {
            files.push_back({{path, tree, inner, entry.file_size()}});
          }
        }
      } catch (const fs::filesystem_error& error) {
        inventory_.findings.push_back(unreadable_finding(path_under(to_text(root), folder),
                                                         error.code().message(), "check its permissions"));
      }
    }
    return files;
  }

  static void read_from_disk(const fs::path& root, ScannedFile& scanned, const binary::ReadOptions& options) {
    throw_if_interrupted();
    try {
      const MappedFile mapped(root / to_path(scanned.file.inner_path));
      scanned.is_archive = archive::has_archive_name(scanned.file.inner_path) &&
                           archive::has_archive_magic(mapped.bytes().substr(0, scan_head_size));
      if (!scanned.is_archive) scanned.read(mapped.bytes(), options);
    } catch (const Error& error) {
      scanned.findings.push_back(unreadable_finding(scanned.file.path, error));
    }
  }

  void add_folder(const fs::path& root) {
    std::vector<ScannedFile> files = list_folder(root, add_tree({Tree::Kind::folder, to_text(root)}));
    std::ranges::sort(
        files, {}, [](const ScannedFile& scanned) -> const std::string& { return scanned.file.inner_path; });
    parallel_for(files.size(), read_options_.threads, [&](std::size_t index) {
      if (files[index].file.bytes <= small_file_size)
        read_from_disk(root, files[index], {read_options_.depth});
    });
    for (ScannedFile& scanned : files) {
      if (scanned.file.bytes > small_file_size) read_from_disk(root, scanned, read_options_);
      try {
        if (scanned.is_archive) add_archive(root / to_path(scanned.file.inner_path), scanned.file.path, true);
      } catch (const Error& error) {
        scanned.findings.push_back(unreadable_finding(scanned.file.path, error));
      }
      add(std::move(scanned));
    }
  }

  void add_archive(const fs::path& file, const std::string& name, bool nested) {
    const bool zip = MappedFile(file).bytes().starts_with("PK\3\4");
    std::map<std::string, std::size_t> trees{{"", add_tree({Tree::Kind::archive, name, zip, nested})}};
    const auto visit = [&](archive::Member& member) {
      throw_if_interrupted();
      const auto [tree, is_new] = trees.emplace(member.container, inventory_.trees.size());
      if (is_new) {
        const std::string inner = replace_all(member.container, "!", "/");
        add_tree({Tree::Kind::archive, path_under(name, inner),
                  inner.ends_with(".zip") || inner.ends_with(".whl"), true});
      }
      add_member(member, tree->second);
    };
    archive::read_nested(file, visit, limits_);
  }

  void add_member(archive::Member& member, std::size_t tree) {
    using archive::EntryType;
    const archive::Entry& entry = member.entry;
    const std::string path = path_under(inventory_.trees[tree].name, entry.name);
    if (entry.type == EntryType::link || entry.type == EntryType::hard_link) {
      inventory_.links.push_back({path, tree, entry.name, entry.target, entry.type == EntryType::hard_link});
    }
    if (entry.type == EntryType::folder) inventory_.folders.push_back({tree, entry.name});
    if (entry.type != EntryType::file) return;
    ScannedFile scanned{{path, tree, entry.name, entry.size}};
    if (const std::string_view head = member.peek(scan_head_size); !binary::may_be_binary(head)) {
      scanned.check_name(head);
    } else if (entry.size != 0 && entry.size <= small_file_size) {
      scanned.read(member.read_all(), {read_options_.depth});
    } else {
      const TempFolder folder;
      member.save(folder.path() / "member");
      const MappedFile mapped(folder.path() / "member");
      scanned.file.bytes = mapped.bytes().size();
      scanned.read(mapped.bytes(), read_options_);
    }
    add(std::move(scanned));
  }

  archive::Limits limits_;
  binary::ReadOptions read_options_;
  Inventory inventory_;
};

}  // namespace

Inventory scan(const std::vector<fs::path>& paths, const ScanOptions& options) {
  Scanner scanner(options);
  for (const fs::path& path : paths) scanner.add_path(path);
  return scanner.finish();
}

}  // namespace cuship::audit
