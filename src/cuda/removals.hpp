#pragma once

// What later toolkits have dropped, known by the compiler's message about source that still uses it.

#include <optional>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "base/version.hpp"

namespace cuship::cuda {

struct Removal {
  std::string what;
  Version last;  ///< The newest toolkit that has it.
};

/// `line` is one line of a failed compile's output.
std::optional<Removal> removal_in(std::string_view line);

/// Whether the `text` of a source file that is compiled with `flags` has a word that may stand for something
/// which `toolkit` lacks. Only a compiler can say whether it does.
bool may_use_removed(std::string_view text, const Strings& flags, const Version& toolkit);

}  // namespace cuship::cuda
