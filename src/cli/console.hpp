#pragma once

// Results go to standard output; progress and messages go to standard error.
//
// GitHub's runner obeys commands that it finds in either, and both may quote a compiler or a file's name.
// Under Actions, messages therefore stand in a fence, inside which the runner obeys none. Results cannot,
// since a program may be reading them, so what looks like a command in them is spoiled.

#include <string>
#include <string_view>
#include <vector>

#include "base/columns.hpp"
#include "base/finding.hpp"
#include "base/text.hpp"

namespace cuship::cli {

/// Writes a result to standard output.
void print(std::string_view text);
/// The same for a file's text, of which not a byte may change.
void print_exactly(std::string_view text);

/// Writes a report to the file that the user has named or, for "-", prints it. Returns whether it was
/// printed.
bool write_document(const std::string& file, const std::string& text);

/// Writes one line to standard error, above any live lines. Safe from any thread.
void say(std::string_view line);
void say(const Findings& findings);

/// Writes a workflow command for the runner to obey.
void tell_runner(std::string_view command);
/// Lets the runner obey what the rest of the step prints.
void close_fence();

/// Replaces the live lines at the foot of a terminal, and does nothing elsewhere. Safe from any thread.
void show_live(Strings lines);
/// "[#####     ]  50%"
std::string progress_bar(double fraction);

}  // namespace cuship::cli
