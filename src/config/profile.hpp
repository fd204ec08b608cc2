#pragma once

#include <map>
#include <string>

#include "base/finding.hpp"
#include "base/version.hpp"
#include "cuda/arch.hpp"

namespace cuship::config {

/// A promise of GPUs, and the architecture list that keeps it with each toolkit.
struct Profile {
  struct Pin {
    cuda::ArchList archs;
    Strings gpus;  ///< Capabilities ("8.6") promised with this toolkit.
    Location location;
  };

  std::string name;
  std::string description;
  std::map<Version, Pin> pins;  ///< By the toolkit's major and minor version.
};

}  // namespace cuship::config
