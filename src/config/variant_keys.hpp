#pragma once

// The keys of a variant, and how each is read.

#include <functional>
#include <string>
#include <vector>

#include "config/matrix.hpp"
#include "config/values.hpp"

namespace cuship::config {

/// What a key's reader works on.
struct VariantReading {
  Variant& variant;
  Mistakes& mistakes;
  const ProfileSource& profile_named;
};

struct VariantKey {
  /// Which variants the key applies to. On another it is a mistake, and as a default it is passed over.
  enum class Scope {
    any,
    cuda,
    cmake,       ///< cuship runs CMake itself.
    no_command,  ///< It runs CMake or pip.
    archive,     ///< It packs an archive.
    wheel,       ///< It builds or releases wheels.
  };

  std::string name;
  Scope scope = Scope::any;
  void (*read)(const YamlNode&, VariantReading&) = nullptr;
  bool adds_to_defaults = false;  ///< Otherwise the variant's value replaces the default.
};

/// Every key but `name`, `axes` and `exclude`, in the order of reading: a key may rely on those before it.
const std::vector<VariantKey>& variant_keys();
Strings variant_key_names();

}  // namespace cuship::config
