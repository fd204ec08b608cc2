#include "audit/scan/scan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <thread>

#include "archive/reader.hpp"
#include "audit/scan/scan_names.hpp"
#include "audit/scan/scanned_file.hpp"
#include "base/interrupt.hpp"
#include "base/mapped_file.hpp"
#include "base/parallel.hpp"
#include "base/sha256.hpp"

namespace cuship::audit {
namespace {

/// Enough to tell binaries, archives and linker scripts apart.
constexpr std::size_t scan_head_size = binary::sniff_size;
/// A larger archive member goes to a temporary file, and a larger file gets all the threads.
constexpr std::uint64_t small_file_size = std::uint64_t{16} << 20;

std::string path_under(const std::string& tree, std::string_view inner) {
  return fmt::format("{}{}{}", tree, tree.empty() || tree.ends_with('/') ? "" : "/", inner);
}

Tree::Installer installer_shown_by(std::string_view inner_path) {
  if (glob_match("*.dist-info/WHEEL", inner_path)) return Tree::Installer::pip;
  if (inner_path == "debian-binary") return Tree::Installer::dpkg;
  return inner_path == "info/index.json" ? Tree::Installer::conda : Tree::Installer::none;
}

std::string sha256_of(archive::Member& member) {
  Sha256 digest;
  for (std::string_view block; !(block = member.read()).empty();) digest.update(block);
  return digest.finish();
}

/// While it lives, the process holds only those of the file's pages that it has just read.
class PageReleaser {
 public:
  explicit PageReleaser(const MappedFile& mapped)
      : thread_([&mapped](const std::stop_token& stop) {
          for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(1)))
            mapped.release_pages();
        }) {}

 private:
  std::jthread thread_;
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
                          : static_cast<int>(std::clamp(std::thread::hardware_concurrency(), 1U, 8U)),
                      options.count_kernels, options.marks},
        options_(options) {}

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
    if (archive::has_archive_magic(head)) return add_archive(path, to_text(path));
    add_lone_file(path, mapped);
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

  binary::ReadOptions on_one_thread() const {
    return {read_options_.depth, 1, read_options_.count_kernels, read_options_.marks};
  }

  void read(ScannedFile& scanned, std::string_view bytes, const binary::ReadOptions& options) const {
    scanned.read(bytes, options);
    if (options_.sha256) scanned.file.sha256 = sha256(bytes);
    if (!options_.on_binary || !scanned.file.binary || !scanned.findings.empty()) return;
    try {
      options_.on_binary(scanned.file, bytes, options.threads);
    } catch (const Error& error) {
      scanned.findings.push_back(unreadable_finding(scanned.file.path, error));
    }
  }

  void read(ScannedFile& scanned, const MappedFile& mapped, const binary::ReadOptions& options) const {
    std::optional<PageReleaser> releaser;
    if (mapped.bytes().size() > small_file_size) releaser.emplace(mapped);
    read(scanned, mapped.bytes(), options);
  }

  void add(ScannedFile scanned) {
    if (!options_.only_damage || !(scanned.is_closed || holds_debug_symbols(scanned.file.inner_path)))
      append(inventory_.findings, scanned.findings);
    inventory_.files.push_back(std::move(scanned.file));
  }

  void add_lone_file(const fs::path& path, const MappedFile& mapped) {
    const std::string_view bytes = mapped.bytes();
    const std::string name = to_text(path);
    ScannedFile scanned{{name, add_tree({Tree::Kind::file, name}), to_text(path.filename()), bytes.size()}};
    read(scanned, mapped, read_options_);
    if (auto& binary = scanned.file.binary) {
      if (binary->format == binary::Format::ptx)
        binary->modules.at(0).registered = true;  // It was asked about.
      return add(std::move(scanned));
    }
    if (!scanned.findings.empty()) throw Error(Failure::input, scanned.findings);
    throw Error(
        Failure::input, bytes.empty() ? "it is empty" : "it is neither a binary nor an archive",
        "give an ELF or PE file, an object, a static library, a fatbin, a cubin, PTX, a folder or an archive",
        {name});
  }

  /// Lists links as it goes, and returns the regular files.
  std::vector<ScannedFile> list_folder(const fs::path& root, std::size_t tree) {
    std::vector<ScannedFile> files;
    const std::string shown_root = options_.inner_names ? "" : to_text(root);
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
          const std::string path = path_under(shown_root, inner);
          if (entry.is_symlink()) {
            inventory_.links.push_back({path, tree, inner, to_text(fs::read_symlink(entry.path()))});
          } else if (entry.is_directory()) {
            pending.push_back(inner);
            inventory_.folders.push_back({tree, inner});
          } else if (entry.is_regular_file() && (!options_.keep || options_.keep(inner))) {
            files.push_back({{path, tree, inner, entry.file_size()}});
          }
        }
      } catch (const fs::filesystem_error& error) {
        inventory_.findings.push_back(unreadable_finding(path_under(shown_root, folder),
                                                         error.code().message(), "check its permissions"));
      }
    }
    return files;
  }

  void read_from_disk(const fs::path& root, ScannedFile& scanned, const binary::ReadOptions& options) const {
    throw_if_interrupted();
    try {
      const MappedFile mapped(root / to_path(scanned.file.inner_path));
      scanned.is_archive = archive::is_archive(scanned.file.inner_path, mapped.bytes());
      if (!scanned.is_archive) read(scanned, mapped, options);
      if (scanned.is_archive && options_.sha256) scanned.file.sha256 = sha256(mapped.bytes());
    } catch (const Error& error) {
      scanned.findings.push_back(unreadable_finding(scanned.file.path, error));
    }
  }

  void add_folder(const fs::path& root) {
    std::vector<ScannedFile> files = list_folder(root, add_tree({Tree::Kind::folder, to_text(root)}));
    std::ranges::sort(
        files, {}, [](const ScannedFile& scanned) -> const std::string& { return scanned.file.inner_path; });
    parallel_for(files.size(), read_options_.threads, [&](std::size_t index) {
      if (files[index].file.bytes <= small_file_size) read_from_disk(root, files[index], on_one_thread());
    });
    for (ScannedFile& scanned : files) {
      if (scanned.file.bytes > small_file_size) read_from_disk(root, scanned, read_options_);
      try {
        if (scanned.is_archive) add_archive(root / to_path(scanned.file.inner_path), scanned.file.path);
      } catch (const Error& error) {
        scanned.findings.push_back(unreadable_finding(scanned.file.path, error));
      }
      add(std::move(scanned));
    }
  }

  void add_archive(const fs::path& file, const std::string& name) {
    const bool zip = MappedFile(file).bytes().starts_with("PK\3\4");
    std::map<std::string, std::size_t> trees{{"", add_tree({Tree::Kind::archive, name, zip})}};
    inventory_.trees.back().bytes = fs::file_size(file);
    const auto visit = [&](archive::Member& member) {
      throw_if_interrupted();
      const auto [tree, is_new] = trees.emplace(member.container, inventory_.trees.size());
      if (is_new) {
        const std::string inner = replace_all(member.container, "!", "/");
        add_tree({Tree::Kind::archive, path_under(name, inner),
                  inner.ends_with(".zip") || inner.ends_with(".whl")});
      }
      add_member(member, tree->second);
    };
    const std::size_t first_file = inventory_.files.size();
    archive::read_nested(file, visit, limits_);
    note_installers(first_file, trees);
  }

  /// A Debian package and a .conda keep their files in one inner archive, and say what they are in another.
  void note_installers(std::size_t first_file, const std::map<std::string, std::size_t>& trees) {
    const auto outer_of = [](const std::string& container) {
      return container.substr(0, contains(container, "!") ? container.rfind('!') : 0);
    };
    for (std::size_t i = first_file; i < inventory_.files.size(); ++i) {
      const Tree::Installer installer = installer_shown_by(inventory_.files[i].inner_path);
      if (installer == Tree::Installer::none) continue;
      const std::string& shown_in = std::ranges::find_if(trees, [&](const auto& tree) {
                                      return tree.second == inventory_.files[i].tree;
                                    })->first;
      const bool is_beside = archive::leaf_of(replace_all(shown_in, "!", "/")).starts_with("info-");
      const std::string package = is_beside ? outer_of(shown_in) : shown_in;
      const std::optional<Package> described =
          read_package(archive::leaf_of(inventory_.trees[inventory_.files[i].tree].name),
                       metadata_[inventory_.files[i].tree]);
      for (const auto& [container, tree] : trees) {
        if (container != package && outer_of(container) != package) continue;
        inventory_.trees[tree].installer = installer;
        // A tar may hold what pip has installed, dist-info and all.
        const bool is_package = installer != Tree::Installer::pip || inventory_.trees[tree].zip;
        if (is_package && (container == package || is_beside)) inventory_.trees[tree].package = described;
      }
    }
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
    if (is_package_metadata(entry.name)) metadata_[tree][entry.name] = member.peek(archive::probe_size);
    if (const std::string_view head = member.peek(scan_head_size); !scanned.is_read_whole(head)) {
      scanned.check_other_file(archive::has_archive_magic(head) ? member.peek(archive::probe_size) : head);
      if (options_.sha256) scanned.file.sha256 = sha256_of(member);
    } else if (entry.size != 0 && entry.size <= small_file_size) {
      read(scanned, member.read_all(), on_one_thread());
    } else {
      const TempFolder folder;
      member.save(folder.path() / "member");
      const MappedFile mapped(folder.path() / "member");
      scanned.file.bytes = mapped.bytes().size();
      read(scanned, mapped, read_options_);
    }
    add(std::move(scanned));
  }

  archive::Limits limits_;
  binary::ReadOptions read_options_;
  const ScanOptions& options_;
  Inventory inventory_;
  std::map<std::size_t, std::map<std::string, std::string>> metadata_;  ///< By tree, and then by path.
};

}  // namespace

Inventory scan(const std::vector<fs::path>& paths, const ScanOptions& options) {
  Scanner scanner(options);
  for (const fs::path& path : paths) scanner.add_path(path);
  return scanner.finish();
}

}  // namespace cuship::audit
