#include "cli/command.hpp"

#include <fmt/core.h>

#include "base/error.hpp"

namespace cuship::cli {

std::optional<std::string> Arguments::value(const std::string& name) const {
  const Strings all = values(name);
  return all.empty() ? std::nullopt : std::optional(all.back());
}

Strings Arguments::values(const std::string& name) const {
  const auto found = given.find(name);
  return found == given.end() ? Strings{} : found->second;
}

std::optional<int> Arguments::integer(const std::string& name, int lowest, int highest) const {
  const auto text = value(name);
  if (!text) return std::nullopt;
  const auto number = parse_integer(*text);
  if (!number || *number < lowest || *number > highest) {
    throw Error(Failure::input, fmt::format("{} cannot be '{}'", name, *text),
                fmt::format("give a whole number from {} to {}", lowest, highest));
  }
  return static_cast<int>(*number);
}

}  // namespace cuship::cli
