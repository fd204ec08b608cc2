#pragma once

// What a release's files are called.

#include "config/matrix.hpp"
#include "config/values.hpp"

namespace cuship::config {

/// CUSHIP_PROJECT, CUSHIP_VERSION and CUSHIP_VARIANT, which are all that `archive-name` can use.
Environment name_variables(const std::string& project, const std::string& version,
                           const std::string& variant);

/// The main archive's name, less the extension. The manifest has this name too.
std::string stem_of(const Variant& variant, const Environment& names);
std::string stem_of(const ExtraArchive& archive, const Variant& variant, const Environment& names);
inline std::string runtime_stem(const std::string& main_stem) { return main_stem + "-runtime"; }
inline std::string part_stem(const std::string& main_stem, const std::string& part) {
  return main_stem + "-" + part;
}
/// A name as a wheel's file has it, in which pip finds equal names equal: my_package for My-Package.
inline std::string package_spelling(const std::string& name) { return join(split(lower(name), "-_."), "_"); }

/// The value of an `archive-name`.
std::string as_archive_name(const YamlNode& node);

/// Reports each file name that the matrix would write twice. Wheels name themselves, so they are not known
/// yet.
void check_release_names(const Matrix& matrix, Mistakes& mistakes);

}  // namespace cuship::config
