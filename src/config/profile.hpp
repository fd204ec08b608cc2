#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/files.hpp"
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
    std::map<std::string, Location> places;  ///< Of list items: "archs/86-real", "gpus/8.6".
  };

  std::string name;
  std::string description;
  std::map<Version, Pin> pins;  ///< By the toolkit's major and minor version.
};

/// Gives the profile of a name, or throws as find_profile() does.
using ProfileSource = std::function<Profile(const std::string&)>;

/// Reads a profile's text. Throws an input error that holds every mistake, each placed in the file `origin`.
Profile parse_profile(const std::string& name, const std::string& text, const std::string& origin);

/// The profile from arch-profiles/ beside `matrix_file`, else from that of the folder above, else the
/// built-in one. Throws an input error if there is none of this name.
Profile find_profile(const std::string& name, const fs::path& matrix_file);

/// The names that find_profile() knows.
Strings profile_names(const fs::path& matrix_file);

/// The built-in profiles, sorted by name.
std::vector<Profile> built_in_profiles();

}  // namespace cuship::config
