#pragma once

#include <map>
#include <string>

namespace cuship::archive {

/// The versions of the libraries that shape an archive's bytes, by name.
std::map<std::string, std::string> library_versions();

}  // namespace cuship::archive
