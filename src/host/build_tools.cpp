#include "host/build_tools.hpp"

#include "host/machine.hpp"
#include "host/query.hpp"

namespace cuship::host {
namespace {

std::string environment_of(const BuildTool& tool) { return tool.name + "-" + to_string(tool.version); }

/// conda's bin also holds the programs of the tool's libraries, which must not hide the system's.
fs::path folder_for_path(const fs::path& prefix) { return prefix / (on_windows ? "Library/bin" : "tool"); }

BuildTool known_patchelf() { return {"patchelf", {{0, 19, 2}}}; }

Version cmake_required_by(const fs::path& source) {
  const fs::path file = source / "CMakeLists.txt";
  const Strings lines = split(is_present(file) ? lower(read_file(file)) : "", "\n");
  const auto call = std::ranges::find_if(lines, [](const std::string& line) {
    return contains(line.substr(0, line.find('#')), "cmake_minimum_required");
  });
  return call == lines.end() ? Version{} : Version::find_in(*call).value_or(Version{});
}

}  // namespace

std::vector<BuildTool> replacement_tools(const Programs& programs, const fs::path& source) {
  std::vector<BuildTool> tools;
  const auto consider = [&](const char* name, const std::optional<Program>& found, const Version& oldest,
                            const Version& known) {
    if (found && (found->version >= oldest || found->version >= known)) return;
    BuildTool& tool = tools.emplace_back(
        BuildTool{name, known, "this machine has " + (found ? to_string(found->version) : "none")});
    if (const auto prefix = installed_prefix(environment_of(tool))) tool.folder = folder_for_path(*prefix);
  };
  // CMake 4 refuses projects that ask for less than 3.5, so only those that need it get it.
  const Version required = cmake_required_by(source);
  const Version last_cmake_3{{3, 31, 8}};
  consider("cmake", programs.cmake, std::max(required, Version{{3, 25}}),
           required > last_cmake_3 ? Version{{4, 4, 4}} : last_cmake_3);
  consider("ninja", programs.ninja, {{1, 10}}, {{1, 13, 2}});
  consider("ccache", programs.ccache, oldest_ccache(this_os()), {{4, 14}});
  return tools;
}

void install_build_tool(const BuildTool& tool, const InstallLog& log) {
  const auto link_programs = [&](const fs::path& prefix) {
    if (on_windows) return;
    fs::create_directory(folder_for_path(prefix));
    for (const std::string& name :
         tool.name == "cmake" ? Strings{"cmake", "ctest", "cpack"} : Strings{tool.name})
      fs::create_symlink("../bin/" + name, folder_for_path(prefix) / name);
  };
  install_from_conda_forge({.what = tool.name + " " + to_string(tool.version),
                            .name = environment_of(tool),
                            .packages = {tool.name + "==" + to_string(tool.version)},
                            .finish = link_programs},
                           log);
}

std::optional<Program> find_patchelf(const Environment& env) {
  if (auto own = probe_program("patchelf", env)) return own;
  const auto prefix = installed_prefix(environment_of(known_patchelf()));
  return prefix ? probe_program(to_text(folder_for_path(*prefix) / "patchelf")) : std::nullopt;
}

void install_patchelf(const InstallLog& log) { install_build_tool(known_patchelf(), log); }

}  // namespace cuship::host
