#pragma once

#include <optional>
#include <string>

#include "base/files.hpp"

namespace cuship::index {

/// A wheel or an sdist, as an index describes it.
struct Distribution {
  fs::path file;
  std::string project;   ///< Its name in the normal form of PEP 503, such as my-package.
  std::string local;     ///< Its local version in its normal form. It may be empty.
  std::string metadata;  ///< The text of its METADATA or PKG-INFO.

  std::string name() const { return to_text(file.filename()); }
  bool is_wheel() const { return name().ends_with(".whl"); }
};

/// Nothing for a file that is neither, such as another tar.gz. Throws an input error for a wheel that is
/// damaged, and for one that pip would not take from an index.
std::optional<Distribution> read_distribution(const fs::path& file);

/// The version in the name of a wheel or an sdist.
std::string version_in_name(const std::string& name);

/// PEP 658 has pip look for a wheel's metadata under the wheel's own URL with this added.
inline constexpr const char* metadata_suffix = ".metadata";

}  // namespace cuship::index
