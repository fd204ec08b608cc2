#include "audit/scan/package.hpp"

#include "audit/scan/wheel_name.hpp"
#include "base/json.hpp"
#include "base/version.hpp"

namespace cuship::audit {
namespace {

constexpr std::string_view conda_index = "info/index.json";

/// One comparison, such as >=12.4 or 13.0.*
bool clause_admits(std::string_view clause, const Version& start) {
  const std::size_t first = std::min(clause.find_first_of("0123456789"), clause.size());
  const std::string_view comparison = trim(clause.substr(0, first));
  std::string_view digits = clause.substr(first, clause.find_first_not_of("0123456789.", first) - first);
  if (digits.ends_with('.')) digits.remove_suffix(1);
  const auto bound = Version::parse(digits);
  if (!bound) return true;
  const auto cut_to = [&](std::size_t count) {
    Version cut = *bound;
    cut.parts.resize(std::min(count, start.parts.size()));
    return cut;
  };
  const Version like_start = cut_to(start.parts.size());
  const std::size_t given = bound->parts.size();
  const bool is_wildcard = clause.ends_with('*');
  if (comparison == "!=") return !is_wildcard || given > start.parts.size() || !start.matches(*bound);
  if (comparison == "<") return start < *bound;
  if (comparison == "<=") return start <= like_start;
  if (comparison.starts_with('>')) return start >= like_start;
  if (comparison == "~=") return start >= like_start && start.matches(cut_to(given - 1));
  return is_wildcard ? start.matches(cut_to(given)) : start == like_start;
}

Package read_wheel(std::string_view file_name, const std::string& wheel, const std::string& metadata) {
  Package package{Package::Kind::wheel, header_value(metadata, "name"), header_value(metadata, "version")};
  for (const std::string& line : header_values(metadata, "requires-dist"))
    package.requirements.push_back(read_requirement(line));
  // The file's name is what pip goes by. WHEEL stands in for a name that has been changed.
  const auto name = WheelName::parse(file_name);
  package.local =
      lower(name && contains(name->version, "+") ? name->local_version()
                                                 : WheelName{.version = package.version}.local_version());
  for (const std::string& tag :
       name ? Strings{name->python + "-" + name->abi + "-" + name->platform} : header_values(wheel, "tag")) {
    const Strings parts = split(lower(tag), "-");
    if (parts.size() != 3) continue;
    Strings* const lists[] = {&package.pythons, &package.abis, &package.platforms};
    for (std::size_t i = 0; i < parts.size(); ++i)
      std::ranges::copy(split(parts[i], "."), std::back_inserter(*lists[i]));
  }
  return package;
}

std::optional<Package> read_conda_index(const std::string& text) {
  try {
    const Json index = parse_json(text, std::string(conda_index));
    Package package{Package::Kind::conda,
                    index.value("name", ""),
                    index.value("version", ""),
                    {index.value("subdir", "")}};
    package.local = lower(WheelName{.version = package.version}.local_version());
    for (const std::string& line : index.value("depends", Strings{})) {
      const Strings words = split(lower(line), " ");  // NAME [VERSIONS [BUILD]]
      if (!words.empty()) package.requirements.push_back({words[0], {}, words.size() > 1 ? words[1] : ""});
    }
    return package;
  } catch (const std::exception&) {
    return std::nullopt;  // It is then judged as a package that declares nothing.
  }
}

}  // namespace

Strings header_values(std::string_view text, const std::string& field) {
  Strings values;
  for (const std::string& line : split_exactly(text, '\n')) {
    if (line.empty() || line == "\r") break;
    if (lower(line).starts_with(field + ":")) values.emplace_back(trim(line.substr(field.size() + 1)));
  }
  return values;
}

std::string header_value(std::string_view text, const std::string& field) {
  return join(header_values(text, field), "");
}

bool is_core_metadata(std::string_view inner_path, bool in_wheel) {
  return glob_match(in_wheel ? "*.dist-info/METADATA" : "*/PKG-INFO", inner_path);
}

Requirement read_requirement(const std::string& line) {
  const std::string text = lower(line.substr(0, line.find(';')));
  std::size_t end = std::min(text.find_first_of("[(<>=!~@ "), text.size());
  Requirement requirement{replace_all(replace_all(text.substr(0, end), "_", "-"), ".", "-")};
  if (const auto open = text.find('['), close = text.find(']'); open < close && close != std::string::npos) {
    requirement.extras = split(text.substr(open + 1, close - open - 1), ",");
    end = close + 1;
  }
  requirement.is_url = contains(text, "@");
  if (!requirement.is_url) requirement.versions = join(split(text.substr(end), "() "), "");
  requirement.optional = contains(line.substr(text.size()), "extra");
  requirement.has_marker = contains(line, ";");
  return requirement;
}

bool Requirement::admits(const Version& start) const {
  const auto all_admit = [&](const std::string& clauses) {
    return std::ranges::all_of(split(clauses, ","),
                               [&](const std::string& clause) { return clause_admits(clause, start); });
  };
  return versions.empty() || std::ranges::any_of(split(versions, "|"), all_admit);
}

bool is_package_metadata(std::string_view inner_path) {
  return inner_path == conda_index || glob_match("*.dist-info/WHEEL", inner_path) ||
         glob_match("*.dist-info/METADATA", inner_path);
}

std::optional<Package> read_package(std::string_view file_name,
                                    const std::map<std::string, std::string>& metadata) {
  for (const auto& [path, text] : metadata) {
    if (!path.ends_with("/WHEEL")) continue;
    const auto described = metadata.find(path.substr(0, path.rfind('/')) + "/METADATA");
    return read_wheel(file_name, text, described == metadata.end() ? "" : described->second);
  }
  const auto index = metadata.find(std::string(conda_index));
  return index == metadata.end() ? std::nullopt : read_conda_index(index->second);
}

}  // namespace cuship::audit
