#include "host/build_environment.hpp"

namespace cuship::host {

std::vector<fs::path> toolchain_programs(const Programs& programs, const std::optional<Toolkit>& toolkit) {
  std::vector<fs::path> paths;
  const auto add_beside = [&](const fs::path& program, const Strings& names) {
    paths.push_back(program);
    for (const std::string& name : names) {
      const auto found = find_program(to_text(program.parent_path() / name));
      if (found) paths.push_back(found->lexically_normal());
    }
  };
  for (const auto* program : {&programs.cmake, &programs.ninja, &programs.ccache}) {
    if (*program) paths.push_back((*program)->path);
  }
  if (programs.compiler) add_beside(programs.compiler->path, {"link", "lib", "mspdbsrv"});
  if (toolkit) add_beside(toolkit->nvcc, {"cudafe++", "ptxas", "fatbinary", "nvlink", "../nvvm/bin/cicc"});
  return paths;
}

}  // namespace cuship::host
