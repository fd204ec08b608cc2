#pragma once

// The lists that matrices and profiles share.

#include <map>
#include <optional>

#include "config/values.hpp"
#include "cuda/arch.hpp"

namespace cuship::config {

using Places = std::map<std::string, Location>;

/// Records each entry's place in `places`, as "archs/86-real".
cuda::ArchList read_archs(const YamlNode& node, const std::optional<Version>& toolkit, Places& places,
                          Mistakes& mistakes);

/// Capabilities ("8.6") from capabilities and product names. Records each one's place, as "gpus/8.6".
Strings read_gpus(const YamlNode& node, Places& places, Mistakes& mistakes);

}  // namespace cuship::config
