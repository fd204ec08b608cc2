#include "cli/command.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "cli/console.hpp"
#include "manifest/release_folder.hpp"

namespace cuship::cli {

std::optional<std::string> Arguments::value(const std::string& name) const {
  const Strings all = values(name);
  return all.empty() ? std::nullopt : std::optional(all.back());
}

Strings Arguments::values(const std::string& name) const {
  const auto found = given.find(name);
  return found == given.end() ? Strings{} : found->second;
}

Strings Arguments::list(const std::string& name) const { return split(join(values(name), ","), ";,"); }

std::optional<int> Arguments::integer(const std::string& name, int lowest, int highest) const {
  const auto text = value(name);
  if (!text) return std::nullopt;
  const auto number = parse_integer(*text);
  if (!number || *number < lowest || *number > highest) {
    throw bad_value(name, *text, fmt::format("a whole number from {} to {}", lowest, highest));
  }
  return static_cast<int>(*number);
}

std::optional<Version> Arguments::version(const std::string& name, int lowest, int highest,
                                          std::size_t fewest_parts, const std::string& example) const {
  const auto text = value(name);
  if (!text) return std::nullopt;
  auto parsed = Version::parse(*text);
  if (!parsed || parsed->parts.size() < fewest_parts || parsed->part(0) < lowest ||
      parsed->part(0) > highest) {
    throw bad_value(name, *text, example);
  }
  return parsed;
}

Error bad_value(const std::string& option, const std::string& value, const std::string& example) {
  return {Failure::input, fmt::format("{} cannot be '{}'", option, value), "give " + example};
}

std::optional<fs::path> output_file(const Arguments& arguments, const std::string& option) {
  const auto name = arguments.value(option);
  if (name && (name->empty() || fs::is_directory(to_path(*name))))
    throw Error(Failure::input, option + " names a folder", "give a file", {*name});
  return name ? std::optional(to_path(*name)) : std::nullopt;
}

void recover_releases(const Strings& paths) {
  const Findings findings = manifest::recover_release_folders(paths);
  if (has_errors(findings)) throw Error(Failure::check, findings);
  say(findings);
}

}  // namespace cuship::cli
