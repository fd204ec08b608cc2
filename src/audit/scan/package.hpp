#pragma once

// What a wheel or a conda package says of itself.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "base/version.hpp"

namespace cuship::audit {

/// Another package, which the installer brings.
struct Requirement {
  std::string name;  ///< In lower case. A wheel's has `-` for each `_` and `.`.
  Strings extras;
  std::string versions;     ///< Such as ">=13,<14". Empty: any.
  bool optional = false;    ///< It is installed only with one of the wheel's own extras.
  bool is_url = false;      ///< It names a place to download from.
  bool has_marker = false;  ///< It holds only on some systems or Pythons, or is optional.

  /// Whether some version that starts with `start`, such as 13 or 2.9, satisfies it.
  bool admits(const Version& start) const;
};

struct Package {
  enum class Kind { wheel, conda };

  Kind kind = Kind::wheel;
  std::string name;
  std::string version;
  Strings platforms;  ///< A wheel's platform tags, or a conda package's subdir.
  Strings pythons;    ///< A wheel's Python tags, such as cp312 or py3.
  Strings abis;       ///< Such as cp313t, abi3 or none.
  std::vector<Requirement> requirements;
  std::string local;  ///< What follows the plus in the file's name or else in the version, in lower case.

  bool is_wheel() const { return kind == Kind::wheel; }
};

/// The values of one field in the head of METADATA, PKG-INFO or WHEEL. `field` is in lower case.
Strings header_values(std::string_view text, const std::string& field);
/// The same for a field that stands once. Empty if it is absent.
std::string header_value(std::string_view text, const std::string& field);

/// Whether this member is a wheel's METADATA or, in an sdist, its PKG-INFO.
bool is_core_metadata(std::string_view inner_path, bool in_wheel);

/// NAME[EXTRA,...] (VERSIONS) ; MARKER
Requirement read_requirement(const std::string& line);

/// Whether read_package() wants the text of this member.
bool is_package_metadata(std::string_view inner_path);

/// `metadata` holds those texts by their paths. Nothing if they describe no package.
std::optional<Package> read_package(std::string_view file_name,
                                    const std::map<std::string, std::string>& metadata);

}  // namespace cuship::audit
