#pragma once

// The record of one release. schemas/manifest.schema.json is its contract.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "archive/extract.hpp"
#include "base/system.hpp"

namespace cuship::release {

/// A file that was published beside the manifest.
struct ManifestAsset {
  std::string name;  ///< Never has a folder in it.
  std::uint64_t bytes = 0;
  std::string sha256;
  std::vector<archive::HashedEntry> files;  ///< An archive's files and links.
};

/// What `verify` and `reproduce` need of a manifest.
struct Manifest {
  fs::path file;
  std::string project;
  std::string version;
  std::string commit;  ///< Empty outside git.
  bool dirty = false;
  std::string source_folder;  ///< Within the repository.
  std::string source_path;    ///< On the machine that built it.
  std::string variant;        ///< The resolved variant, as JSON text in the keys of a matrix.
  Environment tools;          ///< Versions, by name.
  Strings cuda_flags;
  Environment environment;
  std::vector<ManifestAsset> archives;
  std::vector<ManifestAsset> others;  ///< The list of bundled libraries.
};

/// Throws an input error for anything that is not a manifest, or is of a newer schema.
Manifest read_manifest(const fs::path& file);

}  // namespace cuship::release
