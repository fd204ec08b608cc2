#pragma once

// The values of the keys that say what goes into a release, and how it is packed.

#include "config/variant_keys.hpp"

namespace cuship::config {

void read_stage(const YamlNode& node, VariantReading& to);
void read_archives(const YamlNode& node, VariantReading& to);
void read_split(const YamlNode& node, VariantReading& to);

Bundling as_bundling(const YamlNode& node);
Strings as_formats(const YamlNode& node);
/// Commands, of which there may be none, to undo a default.
std::vector<Strings> as_hooks(const YamlNode& node);

}  // namespace cuship::config
