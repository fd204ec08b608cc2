#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/version.hpp"

namespace cuship::cuda {

/// A version of PyTorch as it names itself, such as 2.9.1+cu130, or a request for one, such as 2.9.
struct TorchVersion {
  std::string number;  ///< "2.9", "2.9.1" or "2.12.0.dev20260301"
  std::string build;   ///< "cu130" or "cpu". It may be empty.

  /// Nothing unless `text` starts with a major and a minor number.
  static std::optional<TorchVersion> parse(std::string_view text);

  /// Its major and minor number. Its C++ API changes from one of these to the next.
  Version release() const;
  /// Whether this is a version that `request` asks for. Their builds are not compared.
  bool matches(const TorchVersion& request) const;
  bool operator==(const TorchVersion&) const = default;
};

std::string to_string(const TorchVersion& version);

/// What PyTorch calls its build for a toolkit: "cu130", or "cpu" for none.
std::string torch_build_for(const std::optional<Version>& toolkit);

}  // namespace cuship::cuda
