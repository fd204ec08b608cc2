#pragma once

// Changing the values of a YAML file that a person has written, and nothing else of it.

#include <optional>

#include "base/system.hpp"
#include "config/yaml.hpp"

namespace cuship::config {

/// A scalar that is written without quotes where it can be, as `ON` and `-C` are.
YamlNode yaml_word(const std::string& text);
YamlNode yaml_list(const Strings& words);

/// `node` on one line, with brackets and braces.
std::string yaml_flow(const YamlNode& node);

/// `text`, which has LF line ends, with the values of `wanted`. Its comments, order and layout stay. `wanted`
/// may add keys, add items to the end of lists, and replace values. `comments` has what to write beside a new
/// key, or beside a list's new item. Nothing if the layout does not allow it, as when a value is shared
/// through an anchor.
std::optional<std::string> edited_yaml(const std::string& text, const YamlNode& wanted,
                                       const Environment& comments);

}  // namespace cuship::config
