#include "audit/scan/config_paths.hpp"

namespace cuship::audit {
namespace {

bool is_absolute_path(std::string_view word) {
  if (word.size() > 3 && is_letter_or_digit(word[0]) && word.substr(1, 2) == ":/") return true;
  return word.size() > 1 && word[0] == '/' && (is_letter_or_digit(word[1]) || word[1] == '_') &&
         word.find('/', 1) != std::string_view::npos;
}

bool sets_a_value(std::string_view name, const std::string& line) {
  if (name.ends_with(".pc")) return !line.starts_with('#');
  if (line.starts_with("INTERFACE_") || line.starts_with("IMPORTED_")) return true;
  const std::string file = lower(name);
  const bool is_find_module = file.substr(file.rfind('/') + 1).starts_with("find");
  return !is_find_module && lower(line).starts_with("set") && !contains(line, "REGEX");
}

}  // namespace

bool is_package_config(std::string_view name) { return name.ends_with(".cmake") || name.ends_with(".pc"); }

Strings absolute_paths_in_config(std::string_view name, std::string_view text) {
  Strings paths;
  for (const std::string& line : split(text, "\n")) {
    if (!sets_a_value(name, line)) continue;
    // What follows a generator expression goes on from its value.
    for (std::string word :
         split(replace_all(replace_all(line, "LINK_ONLY:", ""), ">/", "."), " \t\";=,()<>")) {
      if (word.starts_with("-I") || word.starts_with("-L")) word.erase(0, 2);
      if (is_absolute_path(word) && !has(paths, word)) paths.push_back(word);
    }
  }
  return paths;
}

}  // namespace cuship::audit
