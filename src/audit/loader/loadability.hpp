#pragma once

// Whether what was scanned will load on someone else's machine. docs/rules.md lists the rules.

#include <optional>
#include <string>

#include "audit/scan/inventory.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "cuda/platform.hpp"

namespace cuship::audit {

struct LoaderOptions {
  /// Folders and archives are held to standing alone. A lone file is not, since its neighbours were not
  /// scanned, nor is a wheel or conda package, whose installer brings what it needs. True holds them all to
  /// it.
  bool strict = false;
  Strings external;              ///< Globs for libraries that the user's machine provides.
  Strings companion;             ///< Paths in a companion archive, which is unpacked over the same folder.
  std::optional<Version> glibc;  ///< The oldest glibc that the release must run on.
  std::optional<Os> os;
  std::optional<Cpu> cpu;  ///< Unset: a binary need only match those that it loads.
  bool duplicates = true;  ///< Whether to report a library that is stored several times.
  std::vector<binary::Binary> companion_libraries;  ///< What is known of the files of `companion`.
};

/// The oldest version of a system library that loads every binary, and the file that asks for it.
struct Floor {
  Version version;
  std::string file;
  std::string symbol;  ///< May be empty.

  bool operator==(const Floor&) const = default;
};

struct Loadability {
  Findings findings;  ///< Without the inventory's own.
  std::optional<Floor> glibc;
  std::optional<Floor> libstdcxx;  ///< A GLIBCXX version, such as 3.4.30. Unset if libstdc++ is bundled.
};

/// A warning for a wheel or an sdist that is over PyPI's usual limit.
std::optional<Finding> check_size_for_pypi(const std::string& file, std::uint64_t bytes);

Loadability check_loadability(const Inventory& inventory, const LoaderOptions& options = {});

}  // namespace cuship::audit
