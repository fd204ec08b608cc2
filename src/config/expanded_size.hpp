#pragma once

#include "config/profile.hpp"
#include "config/yaml.hpp"

namespace cuship::config {

/// Each variant gets its own copy of the defaults and of its profile, so a small matrix could fill any
/// memory. Throws an input error if these variants of the matrix `root` would pass the limit.
void check_expanded_size(const YamlNode& root, const std::vector<const YamlNode*>& variants,
                         const ProfileSource& profiles);

/// Throws the same error if `bytes` are past the limit. `cause` follows the word "with".
void check_expanded_bytes(std::size_t bytes, const std::string& cause, const Location& location);

}  // namespace cuship::config
