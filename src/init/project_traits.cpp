#include "init/project_traits.hpp"

#include "base/error.hpp"
#include "config/names.hpp"
#include "config/values.hpp"
#include "init/build_files.hpp"

namespace cuship::init {
namespace {

struct BuildSystem {
  std::string name;
  Strings files;  ///< Any one in the top folder shows it.
  void (*read)(const fs::path&, ProjectTraits&) = nullptr;
};

/// Whether `file` shows that the project uses its build system. A pyproject.toml need not: it may only
/// configure a linter.
bool shows_system(const fs::path& file) {
  if (!fs::is_regular_file(file)) return false;
  const std::string text = file.filename() == "pyproject.toml" ? read_file(file) : "[project]";
  return contains(text, "[project]") || contains(text, "[build-system]");
}

}  // namespace

Strings ProjectTraits::libraries() const {
  Strings all = linked;
  std::ranges::copy_if(included, std::back_inserter(all),
                       [&](const std::string& library) { return !has(linked, library); });
  return all;
}

ProjectTraits read_project_traits(const fs::path& folder, const std::string& system) {
  // In order of preference.
  BuildSystem systems[] = {{"cmake", {"CMakeLists.txt"}, read_cmake_project},
                           {"pip", {"pyproject.toml", "setup.py"}, read_pip_project},
                           {"meson", {"meson.build"}, read_meson_project},
                           {"autotools", {"configure.ac", "configure"}, read_autotools_project},
                           {"make", {"Makefile", "GNUmakefile", "makefile"}, read_make_project}};
  if (builds_wheel_with_cmake(folder) || builds_torch_extension(folder)) std::swap(systems[0], systems[1]);
  ProjectTraits traits;
  Strings known;
  Strings wanted_files;
  for (const auto& [name, files, read] : systems) {
    known.push_back(name);
    const bool wanted = system.empty() || system == name;
    if (wanted) wanted_files.insert(wanted_files.end(), files.begin(), files.end());
    if (std::ranges::none_of(files, [&](const std::string& file) { return shows_system(folder / file); }))
      continue;
    if (wanted && traits.system.empty()) {
      traits.system = name;
      read(folder, traits);
      traits.own_archs = archs_named_in(script_text(folder, files));
    } else if (name != "cmake" || !traits.uses_cmake) {
      traits.other_systems.push_back(name);
    }
  }
  if (wanted_files.empty()) {
    throw Error(Failure::input, "'" + system + "' is not a build system that cuship knows",
                config::suggestion(system, known));
  }
  if (traits.system.empty()) {
    throw Error(Failure::input, "there is no " + join(wanted_files, " or "),
                "run `cuship init` in the project's top folder", {to_text(folder)});
  }
  note_included_libraries(folder, traits);
  traits.name = config::to_name_part(traits.name.empty() ? to_text(folder.filename()) : traits.name);
  if (traits.name.empty()) traits.name = "project";
  return traits;
}

}  // namespace cuship::init
