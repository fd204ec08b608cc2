// The build of a wheel for each Python.

#include <fmt/format.h>

#include "base/quoting.hpp"
#include "plan/planning.hpp"
#include "plan/variables.hpp"

namespace cuship::plan {
namespace {

/// scikit-build and most setup.py files that run CMake read their options here. Some split it only at spaces,
/// so a word is quoted only if it must be.
void pass_cmake_options(Plan& plan) {
  Environment options = plan.variant.cmake;
  if (plan.variant.uses_cuda) {
    const Environment lists = list_variables(plan);
    const std::string& own = plan.variant.arch_variable;
    options["CMAKE_CUDA_ARCHITECTURES"] = lists.at("CUDAARCHS");
    if (!own.empty()) options[own] = lists.at(own);
  }
  Strings words = {build_variable(plan, "CMAKE_ARGS")};
  for (const auto& [name, value] : options) {
    const std::string word = fmt::format("-D{}={}", name, value);
    words.push_back(word.find_first_of(" \t\n'\"\\") == std::string::npos ? word : shell_line({word}));
  }
  if (!options.empty()) plan.env["CMAKE_ARGS"] = trim(join(words, " "));
}

}  // namespace

std::string python_program(const host::Python& python) {
  if (python.found()) return to_text(python.path);
  return python.request == "host"
             ? "python3"
             : (host::is_python_version(python.request) ? "python" : "") + python.request;
}

Strings plan_pip_wheel(Plan& plan) {
  pass_cmake_options(plan);
  // The build requirements and the backend's folder are kept, since the gates are looked for in what was
  // compiled. Backends that have no such setting ignore it.
  Strings argv = {"${CUSHIP_PYTHON}",
                  "-m",
                  "pip",
                  "wheel",
                  ".",
                  "--no-deps",
                  "--wheel-dir",
                  "${CUSHIP_STAGE}",
                  "--verbose",
                  "--disable-pip-version-check",
                  "--no-clean",
                  "--config-settings=build-dir=" + to_text(plan.workspace.wheel_build() / "build")};
  if (!plan.variant.build_isolation) argv.emplace_back("--no-build-isolation");
  return argv;
}

Environment python_variables(const Plan& plan, const host::Python& python,
                             const std::string& inherited_path) {
  // The interpreter's folder may hold tools such as meson. It may hold compilers too, which must not hide
  // cuship's.
  std::string path = build_variable(plan, "PATH");
  const std::string folder = to_text(python.path.parent_path());
  const bool windows = plan.variant.os == Os::windows;
  if (python.found() && (windows || !has(split(path, ":"), folder)))
    path.insert(path.size() - inherited_path.size(), folder + path_separator(plan));
  Environment variables = {{"CUSHIP_PYTHON", python_program(python)},
                           {"CUSHIP_PYTHON_VERSION", python.name()},
                           {windows ? "TMP" : "TMPDIR", to_text(plan.workspace.wheel_temporaries())},
                           {"PATH", windows ? path : to_text(plan.workspace.python_shims()) + ":" + path}};
  if (windows) variables["TEMP"] = variables["TMP"];
  if (!plan.variant.build_isolation) variables["PIP_NO_BUILD_ISOLATION"] = "0";  // To pip, 0 turns it off.
  return variables;
}

void explain_wheels(Plan& plan) {
  for (const host::Python& python : plan.facts.pythons) {
    const char* const missing = host::is_python_version(python.request)
                                    ? "not found here; --install-toolkit gets it"
                                    : "not found here";
    plan.reasons.push_back({"python", python.found() ? to_text(python.path) : missing, python.name()});
  }
  if (!plan.variant.releases_wheels() || !plan.variant.repair || plan.variant.os == Os::windows) return;
  const auto& auditwheel = plan.facts.auditwheel;
  plan.reasons.push_back({"repair", auditwheel
                                        ? fmt::format("auditwheel {} in {}", to_string(auditwheel->version),
                                                      to_text(auditwheel->path.parent_path()))
                                        : "auditwheel was not found here; --install-toolkit gets it"});
}

}  // namespace cuship::plan
