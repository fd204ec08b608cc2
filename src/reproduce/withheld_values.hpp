#pragma once

#include "manifest/manifest.hpp"

namespace cuship::reproduce {

/// Replaces each <withheld> in what a rebuild would run by the variable of its name in this process's
/// environment. Without one, the setting is dropped with a warning. It is an error where the value has no
/// name, or stands in a script.
Findings restore_withheld_values(manifest::Manifest& manifest);

}  // namespace cuship::reproduce
