#pragma once

// Results go to standard output; progress and messages go to standard error.

#include <string>
#include <string_view>
#include <vector>

#include "base/columns.hpp"
#include "base/finding.hpp"
#include "base/text.hpp"

namespace cuship::cli {

/// Writes a result to standard output, exactly as given.
void print(std::string_view text);

/// Writes one line to standard error, above the live line if there is one. Safe from any thread.
void say(std::string_view line);
void say(const Findings& findings);

/// Replaces the live line on a terminal; does nothing elsewhere. Empty text removes it.
void show_live(std::string_view text);
/// "[#####     ]  50%"
std::string progress_bar(double fraction);

}  // namespace cuship::cli
