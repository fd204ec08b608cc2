#include "host/query.hpp"

#include "base/error.hpp"
#include "base/version.hpp"

namespace cuship::host {
namespace {

std::vector<fs::path> matching_children(const fs::path& folder, const std::string& pattern) {
  std::vector<std::pair<Version, std::string>> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const std::string name = to_text(entry->path().filename());
    if (glob_match(pattern, name)) names.emplace_back(Version::find_in(name).value_or(Version{}), name);
  }
  std::sort(names.begin(), names.end(), [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first > b.first : a.second < b.second;
  });
  std::vector<fs::path> children;
  children.reserve(names.size());
  for (const auto& name : names) children.push_back(folder / to_path(name.second));
  return children;
}

}  // namespace

ProcessResult query(const Strings& argv, const Environment& env) {
  try {
    ProcessResult result = run({.argv = argv, .env = env, .timeout_seconds = 60});
    if (result.timed_out) result.output = "it gave no answer in a minute";
    return result;
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;
    return {.exit_code = 127, .output = error.findings().front().message};
  }
}

std::vector<fs::path> expand_pattern(const std::string& pattern) {
  const fs::path whole = to_path(pattern);
  std::vector<fs::path> paths = {whole.root_path()};
  for (const fs::path& name : whole.relative_path()) {
    std::vector<fs::path> deeper;
    for (const fs::path& folder : paths) {
      if (contains(to_text(name), "*")) {
        for (fs::path& child : matching_children(folder, to_text(name))) deeper.push_back(std::move(child));
      } else if (is_present(folder / name)) {
        deeper.push_back(folder / name);
      }
    }
    paths = std::move(deeper);
  }
  return paths;
}

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

}  // namespace cuship::host
