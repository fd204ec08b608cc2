#pragma once

// What some files, folders and archives hold, as plain data. scan.hpp makes it; the rules judge it.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "audit/scan/package.hpp"
#include "base/finding.hpp"
#include "binary/binary.hpp"

namespace cuship::audit {

/// Files that lie together on a user's disk: one path given to scan(), or an archive found inside another.
struct Tree {
  enum class Kind { file, folder, archive };

  Kind kind = Kind::folder;
  std::string name;  ///< As the user gave it; for an inner archive, its InventoryFile::path.
  bool zip = false;  ///< A zip or a wheel, whose links many extractors do not restore.
  /// What installs it, going by what it holds. An installer also brings what the package depends on.
  enum class Installer { none, pip, conda, dpkg } installer = Installer::none;
  std::optional<Package> package;
  std::uint64_t bytes = 0;  ///< Of an archive that is not inside another.
  Strings companion;        ///< The paths of other archives, over which this one is unpacked.

  bool is_wheel() const { return package && package->is_wheel(); }
};

struct InventoryFile {
  std::string path;        ///< For people: "dist/demo.tar.zst/lib/libdemo.so".
  std::size_t tree = 0;    ///< An index into Inventory::trees.
  std::string inner_path;  ///< Within the tree: "lib/libdemo.so". For a lone file, its name.
  std::uint64_t bytes = 0;
  std::optional<binary::Binary> binary;  ///< Unset for other files, and for those that could not be read.
  /// Of a shared library's bytes; for one of NVIDIA's, of its soname. Depth::layout leaves it 0.
  std::size_t library_hash = 0;
  std::string sha256;    ///< Only if the scan was asked for it.
  Strings config_paths;  ///< The absolute paths in a CMake or pkg-config file.
};

struct InventoryLink {
  std::string path;
  std::size_t tree = 0;
  std::string inner_path;
  std::string target;  ///< As stored: relative to the link's folder or, for a hard link, to the tree.
  bool hard = false;
};

struct InventoryFolder {
  std::size_t tree = 0;
  std::string inner_path;
};

struct Inventory {
  std::vector<Tree> trees;
  std::vector<InventoryFile> files;  ///< Every regular file, by tree and then by path.
  std::vector<InventoryLink> links;
  /// An error, rule "unreadable", for each file or part of one that could not be read, with the file's path
  /// as subject and location. A report on this inventory must include them.
  Findings findings;
  std::vector<InventoryFolder> folders;  ///< Those that are listed; an archive may leave its folders implied.
};

}  // namespace cuship::audit
