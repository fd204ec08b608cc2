#pragma once

// A compiler words and colours its messages for whoever reads them, so stored ones suit only the same reader.

#include "base/process.hpp"
#include "cache/entry.hpp"

namespace cuship::launcher {

/// A digest of the language and the terminal that this process's messages go to.
inline std::string audience() {
  Strings facts;
  for (const char* name : {"LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES", "GCC_COLORS",
                           "EDG_COLORS", "NOCOLOR", "NO_COLOR"})
    facts.push_back(get_env(name).value_or(""));
  if (const auto width = terminal_width())
    facts.insert(facts.end(),
                 {std::to_string(*width), get_env("TERM").value_or(""), get_env("COLUMNS").value_or("")});
  return cache::key_of(facts);
}

/// The audience that a tool's stored result can be shown to. It is empty if the tool printed nothing, since
/// such a result suits everyone.
inline std::string audience_of(const std::string& output, const std::string& errors) {
  return output.empty() && errors.empty() ? "" : audience();
}

/// `command` with our input, and with a terminal for its messages if ours go to one.
inline Command facing_the_user(Command command) {
  command.share_input = true;
  command.separate_errors = true;
  command.own_group = false;
  command.terminal_width = terminal_width();
  return command;
}

}  // namespace cuship::launcher
