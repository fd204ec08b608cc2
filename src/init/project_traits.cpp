#include "init/project_traits.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/quoting.hpp"
#include "config/names.hpp"
#include "config/values.hpp"
#include "init/build_files.hpp"
#include "init/setting.hpp"

namespace cuship::init {
namespace {

struct BuildSystem {
  std::string name;
  Strings files;    ///< Any one in a folder shows it.
  Strings scripts;  ///< The kinds of file, in that folder and below, in which it would speak of CUDA.
  void (*read)(const fs::path&, ProjectTraits&) = nullptr;
};

/// In order of preference.
const std::vector<BuildSystem>& build_systems() {
  static const std::vector<BuildSystem> systems = {
      {"cmake", {"CMakeLists.txt"}, {"CMakeLists.txt", ".cmake"}, read_cmake_project},
      {"pip", {"pyproject.toml", "setup.py"}, {}, read_pip_project},
      {"meson", {"meson.build"}, {"meson.build"}, read_meson_project},
      {"autotools",
       {"configure.ac", "configure"},
       {"configure.ac", "configure", ".am", ".m4"},
       read_autotools_project},
      {"make",
       {"Makefile", "GNUmakefile", "makefile"},
       {"Makefile", "GNUmakefile", "makefile", ".mk", ".inc"},
       read_make_project},
      {"cargo", {"Cargo.toml"}, {"Cargo.toml", "build.rs"}, read_cargo_project},
      {"go", {"go.mod"}, {".go"}, read_go_project}};
  return systems;
}

/// Whether `file` shows that the project uses its build system. A pyproject.toml need not: it may only
/// configure a linter.
bool shows_system(const fs::path& file) {
  if (!fs::is_regular_file(file)) return false;
  const std::string text = file.filename() == "pyproject.toml" ? read_file(file) : "[project]";
  return contains(text, "[project]") || contains(text, "[build-system]");
}

struct Candidate {
  fs::path folder;
  const BuildSystem* system = nullptr;
  bool compiles_cuda = false;  ///< As far as its words tell.
};

bool speaks_of_cuda(const fs::path& folder, const BuildSystem& system) {
  if (system.name == "pip") return compiles_cuda_for_wheel(folder);
  const std::string text = lower(script_text(folder, system.scripts));
  // A Makefile that only wraps another tool may still pass it an option for CUDA.
  return contains(text, "nvcc") || (system.name != "make" && contains(text, "cuda"));
}

/// The build systems that `folder` has files for, the likeliest first.
std::vector<Candidate> candidates_in(const fs::path& folder) {
  std::vector<Candidate> found;
  for (const BuildSystem& system : build_systems()) {
    if (std::ranges::any_of(system.files,
                            [&](const std::string& file) { return shows_system(folder / file); }))
      found.push_back({folder, &system, speaks_of_cuda(folder, system)});
  }
  if (builds_wheel_with_cmake(folder) || builds_torch_extension(folder))
    std::ranges::stable_partition(found, [](const Candidate& one) { return one.system->name == "pip"; });
  std::ranges::stable_partition(found, &Candidate::compiles_cuda);
  return found;
}

/// The projects in the folders below `top` that compile CUDA, less those that are part of another. The one
/// with most CUDA files comes first.
std::vector<Candidate> projects_below(const fs::path& top, const Strings& files, const std::string& system) {
  std::vector<Candidate> found;
  for (const fs::path& file : build_files(top, files)) {
    const fs::path folder = file.parent_path();
    if (folder == top ||
        std::ranges::any_of(found, [&](const Candidate& one) { return is_within(folder, one.folder); }))
      continue;
    const std::vector<Candidate> here = candidates_in(folder);
    const auto best = std::ranges::find_if(here, [&](const Candidate& one) {
      return one.compiles_cuda && (system.empty() || one.system->name == system);
    });
    // A CMakeLists.txt or meson.build that declares no project is only a part of one.
    const bool is_part = has(Strings{"CMakeLists.txt", "meson.build"}, to_text(file.filename())) &&
                         !contains(join(split(lower(read_file(file)), " \t"), ""), "project(");
    if (best != here.end() && !is_part) found.push_back(*best);
  }
  std::map<fs::path, std::size_t> sizes;
  for (const Candidate& one : found) sizes[one.folder] = build_files(one.folder, {".cu"}).size();
  std::ranges::stable_sort(found, std::greater{}, [&](const Candidate& one) { return sizes.at(one.folder); });
  return found;
}

Finding other_projects(const fs::path& top, const fs::path& chosen, const std::vector<ProjectPlace>& others) {
  const auto name_of = [&](const fs::path& folder) { return to_text(folder.lexically_relative(top)); };
  Strings names;
  for (const ProjectPlace& other : others) names.push_back(name_of(other.folder) + " (" + other.system + ")");
  return {"other-build-system",
          fmt::format("the matrix builds {}; CUDA is also built in {}",
                      chosen == top ? "the top folder" : name_of(chosen), first_few(names, 5)),
          fmt::format("for a matrix of that too, run `cuship init {} -m configs/{}.yaml --no-workflow`",
                      native_line({name_of(others[0].folder)}),
                      config::to_name_part(to_text(others[0].folder.filename())))};
}

}  // namespace

Strings CudaLibraries::all() const {
  Strings names = linked;
  std::ranges::copy_if(included, std::back_inserter(names),
                       [&](const std::string& library) { return !has(linked, library); });
  return names;
}

std::vector<ProjectPlace> find_projects(const fs::path& top, const std::string& system) {
  Strings known;
  Strings files;
  for (const BuildSystem& one : build_systems()) {
    known.push_back(one.name);
    if (system.empty() || system == one.name) files.insert(files.end(), one.files.begin(), one.files.end());
  }
  if (files.empty()) {
    throw Error(Failure::input, "'" + system + "' is not a build system that cuship knows",
                config::suggestion(system, known));
  }
  std::vector<Candidate> choices = candidates_in(top);
  std::erase_if(choices, [&](const Candidate& one) { return !system.empty() && one.system->name != system; });
  const std::vector<Candidate> below = projects_below(top, files, system);
  choices.insert(std::ranges::find(choices, false, &Candidate::compiles_cuda), below.begin(), below.end());
  if (choices.empty()) {
    throw Error(
        Failure::input, "there is no " + join(files, " or "),
        "run `cuship init` in the project's top folder; for another way of building, write a matrix whose "
        "variant has a `command`, or try `cuship exec -- COMMAND`",
        {to_text(top)});
  }

  std::vector<ProjectPlace> places;
  for (const Candidate& one : choices) {
    if (places.empty() || one.compiles_cuda) places.push_back({one.folder, one.system->name});
  }
  return places;
}

ProjectTraits read_project_traits(const fs::path& top, const ProjectPlace& place,
                                  const std::vector<ProjectPlace>& all) {
  const BuildSystem& system = *std::ranges::find(build_systems(), place.system, &BuildSystem::name);
  ProjectTraits traits{place.folder, place.system};
  system.read(place.folder, traits);
  traits.own_archs = archs_named_in(script_text(place.folder, system.files));
  for (const Candidate& other : candidates_in(place.folder)) {
    if (other.system != &system && (other.system->name != "cmake" || !traits.uses_cmake))
      traits.other_systems.push_back(other.system->name);
  }
  // Below a project, the build files of most systems are its own parts. Python's are not.
  std::vector<ProjectPlace> others = all;
  std::erase_if(others, [&](const ProjectPlace& other) {
    return other.folder == top || other.folder == place.folder ||
           (is_within(other.folder, place.folder) && other.system != "pip");
  });
  if (!others.empty()) traits.findings.push_back(other_projects(top, place.folder, others));
  // A Makefile in a subfolder often writes its programs above that.
  if (place.system == "make" && place.folder != top) {
    for (Strings& command : traits.commands)
      command.insert(command.begin() + 1, {"-C", to_text(place.folder.lexically_relative(top))});
    traits.folder = top;
  }
  note_included_libraries(place.folder, traits.libraries);
  traits.name = config::to_name_part(traits.name.empty() ? to_text(top.filename()) : traits.name);
  if (traits.name.empty()) traits.name = "project";
  return traits;
}

ProjectTraits read_leads(const fs::path& folder, const std::vector<Strings>& commands) {
  ProjectTraits traits{folder};
  if (!fs::is_directory(folder)) return traits;
  if (commands.empty()) {
    read_cmake_project(folder, traits);
  } else if (!has(commands, meson_setup_tool, tool_of) && !has(commands, configure_tool, tool_of)) {
    const fs::path own = folder_of_tool(commands.front(), folder);
    if (fs::is_directory(own)) read_make_project(own, traits);
  }
  traits.stage.clear();  // The matrix says what it ships.
  return traits;
}

}  // namespace cuship::init
