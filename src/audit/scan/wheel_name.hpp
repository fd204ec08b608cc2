#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cuship::audit {

/// DISTRIBUTION-VERSION[-BUILD]-PYTHON-ABI-PLATFORM.whl. Each of the last three may list several tags, with
/// dots between them. pip chooses a wheel by this name alone.
struct WheelName {
  std::string distribution;
  std::string version;
  std::string build;
  std::string python;
  std::string abi;
  std::string platform;

  static std::optional<WheelName> parse(std::string_view file_name);

  /// "cu130" for the version 1.0+cu130.
  std::string local_version() const;
  /// "1.0" for the same.
  std::string public_version() const { return version.substr(0, version.find('+')); }
  /// Whether its tags say that it keeps to Python's stable ABI.
  bool is_abi3() const { return abi.starts_with("abi3"); }
};

std::string to_string(const WheelName& name);

}  // namespace cuship::audit
