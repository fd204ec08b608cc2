#pragma once

#include <string>
#include <string_view>

namespace cuship::release {

/// What stands in a manifest for a value that is left out.
inline constexpr std::string_view withheld = "<withheld>";

/// Whether a variable looks like a credential: by its name (API_TOKEN), by holding a URL with a login, or by
/// holding such a variable in turn (-DAPI_TOKEN=x).
bool is_secret(std::string_view name, std::string_view value);

/// A command's word, with the value withheld if it is a secret: -DAPI_TOKEN=<withheld>.
std::string without_secret(const std::string& word);

}  // namespace cuship::release
