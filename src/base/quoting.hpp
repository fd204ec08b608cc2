#pragma once

// Command lines as text: for showing a command, and for reading those that other tools wrote.

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace cuship {

/// A line that a POSIX shell reads back as exactly `argv`.
std::string shell_line(const Strings& argv);
/// The words of a POSIX command line: quotes and backslashes are removed, and nothing is expanded.
Strings shell_words(std::string_view line);

}  // namespace cuship
