#include "host/python.hpp"

#include <fmt/format.h>

#include <mutex>

#include "base/sha256.hpp"
#include "host/query.hpp"

namespace cuship::host {
namespace {

constexpr const char* auditwheel_environment = "auditwheel";

/// The interpreter is asked for its own path, because the program that was found may be a pyenv shim.
constexpr const char* python_questions = R"(import os, sys, sysconfig, importlib.metadata as packages
pip = [p.version for p in packages.distributions(name="pip")] + ["0.0"]
print(sys.implementation.name, "%d.%d.%d" % sys.version_info[:3], sysconfig.get_config_var("Py_GIL_DISABLED") or 0, pip[0],
      os.path.isfile(os.path.join(sysconfig.get_path("include"), "Python.h")), sys.executable, sep="\n", flush=True))";

std::string without_threading(const std::string& version) {
  return version.ends_with('t') ? version.substr(0, version.size() - 1) : version;
}

std::string python_environment(const std::string& version, const Strings& packages) {
  return "python-" + version + (packages.empty() ? "" : "-with-" + sha256(join(packages, "\n")).substr(0, 8));
}

/// A matrix of many variants asks the same few programs, so each is asked once.
ProcessResult answer_of_python(const fs::path& program, const Environment& env) {
  static std::mutex mutex;
  static std::map<std::pair<fs::path, Environment>, ProcessResult> answers;
  std::unique_lock lock(mutex);
  if (const auto known = answers.find({program, env}); known != answers.end()) return known->second;
  lock.unlock();
  ProcessResult answer = query({to_text(program), "-c", python_questions}, env);
  lock.lock();
  return answers[{program, env}] = std::move(answer);
}

std::optional<Python> inspect_python(const fs::path& program, const std::string& request,
                                     const Environment& env) {
  const ProcessResult answer = answer_of_python(program, env);
  Strings lines = split(answer.output, "\n");
  constexpr std::ptrdiff_t answers = 6;
  if (!answer.ok() || std::ssize(lines) < answers) return std::nullopt;
  lines.erase(lines.begin(), lines.end() - answers);  // Warnings may come first.
  Python python{request, to_path(lines[5]), Version::parse(lines[1]).value_or(Version{}), lines[2] == "1"};
  if (lines[4] != "True") python.fault = lines[5] + " lacks Python.h";
  // From 22.3 on, pip passes settings to a backend and installs into another environment.
  if (Version::find_in(lines[3]) < Version{{22, 3}}) python.fault = lines[5] + " lacks pip 22.3 or later";
  if (lines[0] != "cpython") python.fault = lines[5] + " is not CPython";
  return python;
}

std::vector<fs::path> python_candidates(const std::string& request, const Strings& packages,
                                        const fs::path& source, const Environment& env) {
  std::vector<fs::path> candidates;
  const auto add = [&](const std::string& name) {
    const auto program =
        find_program(name, env.contains("PATH") ? std::optional(env.at("PATH")) : std::nullopt);
    if (program) candidates.push_back(*program);
  };
  if (request != "host" && !is_python_version(request)) {
    add(to_text(source / to_path(request)));
    return candidates;
  }
  const std::string inside = on_windows ? "python.exe" : "bin/python3";
  const std::string release =
      to_string(Version::parse(without_threading(request)).value_or(Version{}).release());
  const std::string threading = request.ends_with('t') && request != "host" ? "t" : "";
  if (request == "host" || packages.empty()) {
    for (const char* name : {"python3", "python"}) add(name);
    if (request == "host") return candidates;
    add("python" + release + threading);
  }
  if (const auto prefix = installed_prefix(python_environment(request, packages)))
    add(to_text(*prefix / inside));
  if (!packages.empty()) return candidates;

  Strings folders = {"/opt/python/cp" + replace_all(release, ".", "") + "-*"};
  if (const auto tools = get_env("RUNNER_TOOL_CACHE"))
    folders.push_back(*tools + "/Python/" + release + ".*/*");
  folders.push_back(get_env("PYENV_ROOT").value_or(get_env("HOME").value_or("") + "/.pyenv") + "/versions/" +
                    release + ".*");
  for (const std::string& folder : folders)
    std::ranges::copy(expand_pattern(to_text(to_path(folder) / inside)), std::back_inserter(candidates));
  return candidates;
}

}  // namespace

std::string Python::name() const {
  return found() ? to_string(version.release()) + (free_threaded ? "t" : "") : request;
}

std::string Python::title() const {
  const std::string torch_name = torch ? to_string(torch->version) : torch_request;
  return "Python " + name() + (torch_request.empty() ? "" : " and torch " + torch_name);
}

std::string Python::abi() const {
  return fmt::format("cp{}{}{}", version.part(0), version.part(1), free_threaded ? "t" : "");
}

bool is_python_version(const std::string& request) {
  return Version::parse(without_threading(request)).has_value();
}

Python find_python(const std::string& request, const Strings& packages, const fs::path& source,
                   const Environment& env) {
  const auto wanted = Version::parse(without_threading(request));
  Python missing{request, {}, wanted.value_or(Version{}), wanted && request.ends_with('t')};
  for (const fs::path& candidate : python_candidates(request, packages, source, env)) {
    const auto python = inspect_python(candidate, request, env);
    if (!python ||
        (wanted && (!python->version.matches(*wanted) || python->free_threaded != request.ends_with('t'))))
      continue;
    if (python->fault.empty()) return *python;
    if (missing.fault.empty()) missing.fault = python->fault;
  }
  return missing;
}

fs::path install_python(const std::string& version, const Strings& packages, const InstallLog& log) {
  CondaEnvironment environment{"Python " + version,
                               python_environment(version, packages),
                               {"python=" + without_threading(version), "pip", "setuptools", "wheel"}};
  if (version.ends_with('t')) environment.packages.emplace_back("python-freethreading");
  environment.packages.insert(environment.packages.end(), packages.begin(), packages.end());
  install_from_conda_forge(environment, log);
  return installed_prefix(environment.name).value();
}

std::optional<Program> find_auditwheel(const Environment& env) {
  Strings names = {"auditwheel"};
  if (const auto prefix = installed_prefix(auditwheel_environment))
    names.push_back(to_text(*prefix / "bin/auditwheel"));
  for (const std::string& name : names) {
    auto program = probe_program(name, env);
    // From 6.4 on, auditwheel works the platform tag out by itself.
    if (program && program->version >= Version{{6, 4}} &&
        (is_present(program->path.parent_path() / "patchelf") || probe_program("patchelf", env)))
      return program;
  }
  return std::nullopt;
}

void install_auditwheel(const InstallLog& log) {
  install_from_conda_forge({"auditwheel", auditwheel_environment, {"auditwheel>=6.4", "patchelf"}}, log);
}

}  // namespace cuship::host
