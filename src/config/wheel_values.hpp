#pragma once

// The values of the keys for wheels.

#include "config/matrix.hpp"
#include "config/values.hpp"

namespace cuship::config {

Strings as_pythons(const YamlNode& node);
/// Oldest first.
Strings as_torches(const YamlNode& node);
std::string as_torch_origin(const YamlNode& node);
Strings as_conda_packages(const YamlNode& node);
/// "true", a template, or plain text in its normal form. Empty for false.
std::string as_local_version(const YamlNode& node);
std::string as_wheel_name(const YamlNode& node);

/// Sets the defaults and reports the mistakes that follow from several of these keys together.
void apply_wheel_rules(Variant& variant, Mistakes& mistakes);

/// What `local-version` can name. A version that is unset gives no variables.
Environment label_variables(const std::optional<Version>& toolkit, const std::optional<Version>& torch);

/// The parts of a wheel's name, as `wheel-name` can use them besides.
struct WheelNameParts {
  std::string package;
  std::string version;  ///< Without its local part.
  std::string python_tag;
  std::string abi_tag;
  std::string platform_tag;
  Cpu cpu = Cpu::x64;
};
Environment wheel_name_variables(const WheelNameParts& parts);

/// A local version as pip compares it: "cu130.torch2.9" for "CU130-torch2.9". Empty if `text` is none.
std::string normal_local_version(std::string_view text);

}  // namespace cuship::config
