#include "release/header_survey.hpp"

#include <map>
#include <set>

#include "base/interrupt.hpp"
#include "base/sha256.hpp"

namespace cuship::release {
namespace {

constexpr std::string_view header_extensions[] = {".h",   ".hh",  ".hpp", ".hxx", ".h++", ".cuh",
                                                  ".inc", ".inl", ".ipp", ".tcc", ".def"};
constexpr std::string_view unit_extensions[] = {".c", ".cc", ".cpp", ".cxx", ".c++", ".cu"};

bool is_foreign_folder(const fs::path& folder, const SurveyRequest& request) {
  const std::string name = to_text(folder.filename());
  std::error_code ignored;
  return name.starts_with('.') || name == "CMakeFiles" || has(request.skipped, folder) ||
         fs::exists(folder / "CMakeCache.txt", ignored);
}

std::set<fs::path> project_files(const SurveyRequest& request) {
  std::set<fs::path> files;
  std::set<fs::path> entered;
  std::vector<fs::path> pending = request.folders;
  while (!pending.empty()) {
    throw_if_interrupted();
    const fs::path folder = std::move(pending.back());
    pending.pop_back();
    if (!entered.insert(folder).second) continue;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
      if (entry.is_regular_file(ignored)) {
        files.insert(entry.path());
      } else if (!entry.is_symlink(ignored) && entry.is_directory(ignored) &&
                 !is_foreign_folder(entry.path(), request)) {
        pending.push_back(entry.path());
      }
    }
  }
  return files;
}

/// Adds the last component of each <name> or "name" that follows `keyword`.
void collect_names(const std::string& text, std::string_view keyword, std::set<std::string>& names) {
  for (auto at = text.find(keyword); at != std::string::npos; at = text.find(keyword, at + 1)) {
    const auto open = text.find_first_not_of(" \t(", at + keyword.size());
    if (open == std::string::npos || (text[open] != '<' && text[open] != '"')) continue;
    const std::string name = text.substr(open + 1, text.find_first_of(">\"\n", open + 1) - open - 1);
    names.insert(name.substr(name.find_last_of("/\\") + 1));
  }
}

/// Whether `file`, as seen from one of the project's folders, has the name of a system header.
bool hides_system_header(const fs::path& file, const SurveyRequest& request) {
  for (const fs::path& folder : request.folders) {
    if (!is_within(file, folder)) continue;
    const fs::path name = file.lexically_relative(folder);
    for (const std::string& system : request.system_folders) {
      std::error_code ignored;
      if (fs::is_regular_file(to_path(system) / name, ignored)) return true;
    }
  }
  return false;
}

}  // namespace

HeaderSurvey survey_headers(const SurveyRequest& request) {
  HeaderSurvey survey;
  std::set<std::string> included;
  std::set<std::string> probed;
  std::map<std::string, std::vector<fs::path>> by_name;
  for (const fs::path& file : project_files(request)) {
    by_name[to_text(file.filename())].push_back(file);
    const std::string extension = lower(to_text(file.extension()));
    if (has(header_extensions, extension)) {
      included.insert(to_text(file.filename()));  // A macro may name it.
    } else if (!has(unit_extensions, extension)) {
      continue;
    }
    const std::string text = read_file(file);
    collect_names(text, "include", included);
    collect_names(text, "__has_include", probed);
    if (contains(text, ".incbin")) survey.incbin_files.push_back(to_text(file.filename()));
  }

  std::set<std::string> telling;
  for (const auto& [name, files] : by_name) {
    const bool may_be_header = included.contains(name) || !contains(name, ".");
    for (const fs::path& file : files) {
      if (probed.contains(name) || (included.contains(name) && files.size() > 1) ||
          (may_be_header && hides_system_header(file, request))) {
        telling.insert(with_aliases({"", to_text(file)}, request.aliases)[1]);
      }
    }
  }
  survey.digest = sha256(join({telling.begin(), telling.end()}, "\n"));
  return survey;
}

}  // namespace cuship::release
