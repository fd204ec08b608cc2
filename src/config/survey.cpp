#include "config/survey.hpp"

#include "base/error.hpp"
#include "config/names.hpp"
#include "config/survey_parts.hpp"
#include "config/values.hpp"

namespace cuship::config {
namespace {

struct BuildSystem {
  std::string name;
  Strings files;  ///< Any one in the top folder shows it.
  void (*survey)(const fs::path&, Survey&) = nullptr;
};

/// A pyproject.toml may only configure a linter.
bool shows_system(const fs::path& file) {
  if (!fs::is_regular_file(file)) return false;
  const std::string text = file.filename() == "pyproject.toml" ? read_file(file) : "[project]";
  return contains(text, "[project]") || contains(text, "[build-system]");
}

}  // namespace

Survey survey_project(const fs::path& folder, const std::string& system) {
  // In order of preference.
  const BuildSystem systems[] = {{"cmake", {"CMakeLists.txt"}, survey_cmake},
                                 {"pip", {"pyproject.toml", "setup.py"}, survey_pip},
                                 {"autotools", {"configure.ac", "configure"}, survey_autotools},
                                 {"make", {"Makefile", "GNUmakefile", "makefile"}, survey_make}};
  Survey survey;
  Strings known;
  Strings wanted_files;
  for (const auto& [name, files, read] : systems) {
    known.push_back(name);
    const bool wanted = system.empty() || system == name;
    if (wanted) wanted_files.insert(wanted_files.end(), files.begin(), files.end());
    if (std::ranges::none_of(files, [&](const std::string& file) { return shows_system(folder / file); }))
      continue;
    if (wanted && survey.system.empty()) {
      survey.system = name;
      read(folder, survey);
    } else {
      survey.other_systems.push_back(name);
    }
  }
  if (wanted_files.empty()) {
    throw Error(Failure::input, "'" + system + "' is not a build system that cuship knows",
                suggestion(system, known));
  }
  if (survey.system.empty()) {
    throw Error(Failure::input, "there is no " + join(wanted_files, " or "),
                "run `cuship init` in the project's top folder", {to_text(folder)});
  }
  note_included_libraries(folder, survey);
  survey.name = to_name_part(survey.name.empty() ? to_text(folder.filename()) : survey.name);
  if (survey.name.empty()) survey.name = "project";
  return survey;
}

}  // namespace cuship::config
