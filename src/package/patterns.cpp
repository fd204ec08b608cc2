#include "package/patterns.hpp"

#include <fmt/format.h>

namespace cuship::package {
namespace {

/// Whether build.ninja names the top of what `pattern` would match in the source, or the file's own name.
bool may_be_written(const std::string& pattern, const fs::path& source, std::string_view ninja_file) {
  const std::string fixed = pattern.substr(0, pattern.find_first_of("*?"));
  const std::string leaf = fixed == pattern ? pattern.substr(pattern.rfind('/') + 1) : "";
  // Ninja escapes these in a path.
  const std::string text = replace_all(replace_all(std::string(ninja_file), "$ ", " "), "$:", ":");
  return contains(text, to_text(source) + "/" + fixed.substr(0, fixed.find('/'))) ||
         (!leaf.empty() && contains(text, leaf));
}

}  // namespace

std::optional<fs::path> any_file_in(const fs::path& folder) {
  std::error_code absent;
  for (const auto& entry : fs::recursive_directory_iterator(folder, absent)) {
    if (entry.is_symlink() || !entry.is_directory()) return entry.path();
  }
  return std::nullopt;
}

std::set<fs::path> matches_of(const std::string& pattern, const fs::path& root) {
  const auto wildcard = pattern.find_first_of("*?");
  if (wildcard == std::string::npos) {
    fs::path path = (root / to_path(pattern)).lexically_normal();
    if (!path.has_filename()) path = path.parent_path();
    return is_present(path) ? std::set{path} : std::set<fs::path>{};
  }
  const std::size_t fixed = pattern.rfind('/', wildcard) + 1;
  const fs::path base = root / to_path(pattern.substr(0, fixed));
  const std::string rest = pattern.substr(fixed);
  const auto levels = std::count(rest.begin(), rest.end(), '/');
  std::set<fs::path> found;
  if (std::error_code absent; !fs::is_directory(base, absent)) return found;
  walk_folder(base, [&](const fs::directory_entry& entry) {
    if (entry.path().filename() == "CMakeFiles" || entry.path().filename() == ".git") return false;
    const std::string name = to_text(entry.path().lexically_relative(base));
    if (!glob_match(rest, name)) return contains(rest, "**") || std::ranges::count(name, '/') < levels;
    found.insert(entry.path());
    return false;
  });
  return found;
}

Finding matches_nothing(const config::StagePattern& item, const fs::path& root) {
  if (to_path(item.pattern).has_root_path()) {
    return {"stage-unmatched", fmt::format("the pattern '{}' matches nothing on this machine", item.pattern),
            "correct or remove it", item.location};
  }
  if (item.pattern.starts_with("${")) {
    return {"stage-unmatched",
            fmt::format("the pattern '{}' starts with a variable that is not set", item.pattern),
            "set it in the environment, or correct its name", item.location};
  }
  const std::string leaf = item.pattern.substr(item.pattern.rfind('/') + 1);
  std::set<fs::path> elsewhere;
  try {
    if (leaf.find_first_not_of("*?") != std::string::npos) elsewhere = matches_of("**/" + leaf, root);
  } catch (const fs::filesystem_error&) {
    elsewhere.clear();  // It was only for a hint.
  }
  return {"stage-unmatched",
          fmt::format("the pattern '{}' matches nothing in {}", item.pattern, to_text(root)),
          elsewhere.empty()
              ? "correct or remove it; `from` looks in the build folder, and `source` in the project's"
              : "did you mean '" + to_text(elsewhere.begin()->lexically_relative(root)) + "'?",
          item.location};
}

Findings check_patterns_early(const plan::Plan& plan, std::string_view ninja_file, bool has_own_commands) {
  const fs::path& source = plan.source;
  Findings findings;
  for (const config::StagePattern& item : plan.artifacts.front().stage_patterns) {
    const fs::path path = to_path(item.pattern);
    const bool is_outside =
        (path.has_root_path() && !is_within(path, plan.workspace.root)) || item.pattern.starts_with("${");
    const bool in_source = item.origin == config::StagePattern::Origin::source && !path.has_root_path();
    if (!(is_outside || in_source) || !matches_of(item.pattern, source).empty()) continue;
    if (!is_outside && may_be_written(item.pattern, source, ninja_file)) continue;
    Finding& finding = findings.emplace_back(matches_nothing(item, source));
    if (is_outside || !has_own_commands) continue;
    finding.set_severity(Severity::warning);
    finding.message += ", so staging will fail unless the build writes it there";
  }
  if (has_errors(findings)) throw Error(Failure::input, errors_in(findings));
  return findings;
}

}  // namespace cuship::package
