#pragma once

// What a wheel or a conda package says of itself.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace cuship::audit {

/// Another package, which the installer brings.
struct Requirement {
  std::string name;  ///< In lower case. A wheel's has `-` for each `_` and `.`.
  Strings extras;
  std::string versions;   ///< Such as ">=13,<14". Empty: any.
  bool optional = false;  ///< It is installed only with one of the wheel's own extras.
  bool is_url = false;    ///< It names a place to download from.

  /// Whether some version MAJOR.x satisfies it.
  bool admits(int major) const;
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
  Strings classifiers;

  bool is_wheel() const { return kind == Kind::wheel; }
};

/// Whether read_package() wants the text of this member.
bool is_package_metadata(std::string_view inner_path);

/// `metadata` holds those texts by their paths. Nothing if they describe no package.
std::optional<Package> read_package(std::string_view file_name,
                                    const std::map<std::string, std::string>& metadata);

}  // namespace cuship::audit
