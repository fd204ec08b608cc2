#pragma once

// The libraries that pip or conda installs along with a package, and where it puts them.

#include <string>

#include "audit/scan/package.hpp"

namespace cuship::audit {

/// Where a wheel's top folder goes, within the environment that pip installs it in.
inline constexpr std::string_view site_packages = "lib/python3/site-packages";

/// What a package's requirements do about one library.
struct Supply {
  enum class Kind {
    none,
    other_version,  ///< `requirement` has a library of this name, with another soname.
    installed,      ///< One of NVIDIA's packages puts it in one of `folders`.
    declared,       ///< `requirement` has it or loads it first. That package's layout is not known.
  };

  Kind kind = Kind::none;
  std::string requirement;
  Strings folders;  ///< Within the environment.
  int cuda = 0;     ///< Only from possible_supplies(): the major version that it is for.
};

/// `search_path` is the RUNPATH of a file that needs `library`.
Supply supply_of(const Package& package, const std::string& library, const Strings& search_path);

/// The requirements of a conda package that may bring libraries, and are named like none of those `needed`.
/// ffmpeg is one, which brings libavcodec.
Strings requirements_of_unknown_content(const Package& package, const Strings& needed);

/// For one of NVIDIA's libraries, the requirements that `package` could have for it, newest CUDA first.
std::vector<Supply> possible_supplies(const Package& package, const std::string& library);

/// Whether a RUNPATH entry was meant for the pip package of NVIDIA's `library`, of whichever CUDA.
bool aims_at_package_of(const std::string& library, const std::string& entry);

}  // namespace cuship::audit
