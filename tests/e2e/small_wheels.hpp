#pragma once

#include "e2e/project.hpp"

namespace cuship::test {

inline fs::path small_backend() { return source_root() / "tests/e2e/small_backend.py"; }

/// Packs `folder` as a wheel in `to`.
inline void pack_small_wheel(const Scratch& scratch, const std::string& folder, const std::string& to,
                             const std::string& name, const std::string& version, const std::string& tag,
                             const std::string& requirement = "") {
  scratch.must_run(
      {"/usr/bin/python3", to_text(small_backend()), folder, to, name, version, tag, requirement});
}

/// Makes `project` one whose wheel holds what `script` leaves in out/.
inline void use_small_backend(const Project& project, const std::string& script,
                              const std::string& requirements = "") {
  project.write("backend.py", read_file(small_backend()));
  project.write("pyproject.toml", "[build-system]\nrequires = [" + requirements +
                                      "]\nbuild-backend = 'backend'\nbackend-path = ['.']\n");
  project.write("make.sh", script);
}

}  // namespace cuship::test
