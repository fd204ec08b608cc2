// The build of a wheel for each Python.

#include <fmt/format.h>

#include "base/quoting.hpp"
#include "config/wheel_values.hpp"
#include "plan/planning.hpp"
#include "plan/variables.hpp"

namespace cuship::plan {
namespace {

/// scikit-build and most setup.py files that run CMake read their options here. Some split it only at spaces,
/// so a word is quoted only if it must be.
void pass_cmake_options(Plan& plan) {
  Environment options = cmake_options(plan);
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

bool is_isolated_by_pip(const config::Variant& variant) {
  return variant.build_isolation && variant.torches.empty();
}

/// `first`, and then what the variable holds already.
std::string with_first(const Plan& plan, const std::string& variable, Strings first) {
  first.push_back(build_variable(plan, variable));
  std::erase(first, "");
  return join(first, path_separator(plan));
}

void add_torch_variables(const Plan& plan, const host::Python& python, Environment& variables) {
  const auto& torch = python.torch;
  // torch raises an error for a name that it does not know, even where cuship then replaces its whole list.
  if (torch && !torch->known_archs.empty() && plan.variant.force_archs) {
    Strings names = split(cuda::to_torch_list(plan.pins.archs), ";");
    std::erase_if(names, [&](const std::string& name) {
      return !has(torch->known_archs, replace_all(name, "+PTX", ""));
    });
    variables["TORCH_CUDA_ARCH_LIST"] = names.empty() ? torch->known_archs.back() : join(names, ";");
  }
  const auto request = cuda::TorchVersion::parse(python.torch_request);
  if (!request) return;
  variables.merge(config::label_variables({}, request->release()));
  if (build_variable(plan, "DIST_EXTRA_CONFIG").empty())
    variables["DIST_EXTRA_CONFIG"] = to_text(plan.workspace.setuptools_settings());
  const Strings folders = {plan.variant.build_isolation ? to_text(plan.workspace.build_requirements()) : "",
                           torch && torch->is_added ? to_text(torch->site) : ""};
  if (folders != Strings{"", ""}) variables["PYTHONPATH"] = with_first(plan, "PYTHONPATH", folders);
  if (plan.variant.build_isolation) {  // The requirements may bring programs, such as cmake.
    const fs::path programs = plan.workspace.build_requirements() / "bin";
    variables["PATH"] = to_text(programs) + path_separator(plan) + variables.at("PATH");
  }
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
  if (!is_isolated_by_pip(plan.variant)) argv.emplace_back("--no-build-isolation");
  return argv;
}

Strings requirements_command(const Plan& plan) {
  return {"${CUSHIP_PYTHON}", to_text(plan.workspace.backend_script()), "requirements",
          to_text(plan.workspace.build_requirements())};
}

Strings sdist_command(const Plan& plan) {
  Strings argv = {"${CUSHIP_PYTHON}", to_text(plan.workspace.backend_script()), "sdist", "${CUSHIP_STAGE}"};
  if (plan.variant.build_isolation) argv.push_back(to_text(plan.workspace.build_requirements()));
  return argv;
}

void offer_cuda_headers(Plan& plan) {
  const auto& toolkit = plan.facts.toolkit;
  const bool may_have_torch = !plan.variant.python_packages.empty() ||
                              std::ranges::any_of(plan.facts.pythons, [](const host::Python& python) {
                                return python.torch.has_value();
                              });
  if (!may_have_torch || !plan.facts.header_folder || !toolkit ||
      toolkit->layout == host::Layout::distribution)
    return;
  const char* const variable = plan.variant.os == Os::windows ? "INCLUDE" : "CPATH";
  const std::string given = build_variable(plan, variable);
  plan.env[variable] =
      given + (given.empty() ? "" : path_separator(plan)) + to_text(*plan.facts.header_folder);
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
  if (!is_isolated_by_pip(plan.variant))
    variables["PIP_NO_BUILD_ISOLATION"] = "0";  // To pip, 0 turns it off.
  add_torch_variables(plan, python, variables);
  return variables;
}

void explain_wheels(Plan& plan) {
  for (const host::Python& python : plan.facts.pythons) {
    const char* const missing = host::is_python_version(python.request)
                                    ? "not found here; --install-toolkit gets it"
                                    : "not found here";
    const Reason reason{"python", python.found() ? to_text(python.path) : missing, python.name()};
    const auto is_same = [&](const Reason& other) {
      return other.text == reason.text && other.decision == reason.decision;
    };
    if (std::ranges::none_of(plan.reasons, is_same)) plan.reasons.push_back(reason);
  }
  for (const host::Python& python : plan.facts.pythons) {
    if (python.torch_request.empty()) continue;
    plan.reasons.push_back({"torch",
                            fmt::format("for Python {}, {}", python.name(),
                                        python.torch ? "in " + to_text(python.torch->site)
                                                     : "not found here; --install-toolkit gets it"),
                            python.torch ? to_string(python.torch->version) : python.torch_request});
  }
  if (!plan.variant.releases_wheels() || !plan.variant.repair || plan.variant.os == Os::windows) return;
  const auto& auditwheel = plan.facts.auditwheel;
  plan.reasons.push_back({"repair", auditwheel
                                        ? fmt::format("auditwheel {} in {}", to_string(auditwheel->version),
                                                      to_text(auditwheel->path.parent_path()))
                                        : "auditwheel was not found here; --install-toolkit gets it"});
}

}  // namespace cuship::plan
