// Go modules that run nvcc through `go generate`, and link its output with cgo.

#include "init/build_files.hpp"

namespace cuship::init {

void read_go_project(const fs::path& folder, ProjectTraits& traits) {
  const Strings words = split(read_file(folder / "go.mod"), " \t\n\"");
  if (const auto keyword = std::ranges::find(words, "module"); words.end() - keyword > 1) {
    Strings path = split(keyword[1], "/");
    // A module's path may end in its major version.
    if (path.size() > 1 && path.back().starts_with('v') && parse_integer(path.back().substr(1)))
      path.pop_back();
    if (!path.empty()) traits.name = path.back();
  }
  std::string directives;
  for (const fs::path& file : build_files(folder, {".go"})) {
    for (const std::string& line : split(read_file(file), "\n")) {
      if (line.starts_with("//go:generate") || contains(line, "#cgo")) directives += line + "\n";
    }
  }
  note_script_libraries(directives, traits.libraries);
  traits.fixes_archs = !chooses_archs_well(directives);
  if (contains(directives, "//go:generate")) traits.commands = {{"go", "generate", "./..."}};
  traits.commands.push_back({"go", "build", "-trimpath", "-o", "_bin/", "./..."});
  traits.stage = stage_built("*");
}

}  // namespace cuship::init
