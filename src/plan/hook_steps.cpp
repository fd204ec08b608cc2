// The user's commands around packing: before-pack, after-pack and smoke.

#include "config/variables.hpp"
#include "plan/planning.hpp"
#include "plan/variables.hpp"

namespace cuship::plan {
namespace {

/// Hooks see the user's own source folder, where their scripts and certificates are.
Environment hook_variables(const Plan& plan) {
  Environment variables = name_variables(plan);
  variables["CUSHIP_SOURCE"] = to_text(plan.source);
  return variables;
}

void add_pack_hooks(const Plan& plan, const Part& part, std::vector<Step>& steps) {
  const auto add = [&](const char* name, const std::vector<Strings>& commands, const Environment& own) {
    Environment variables = own;
    variables.erase("CUSHIP_ARCHIVES");  // See with_archives().
    variables.merge(own_variables(plan));
    for (const Strings& argv : commands)
      steps.push_back({name, config::expand(argv, variables), plan.source, own});
  };
  Environment before = hook_variables(plan);
  before["CUSHIP_STAGE"] = to_text(plan.workspace.stage(part.name));
  Environment after = before;
  after["CUSHIP_ARCHIVES"] = archives_placeholder;
  if (plan.variant.releases_wheels()) before["CUSHIP_WHEELS"] = to_text(plan.workspace.unpacked(part.name));
  if (plan.variant.splits_by_generation || !plan.variant.split.empty()) before["CUSHIP_PART"] = part.name;
  add("before-pack", plan.variant.before_pack, before);
  if (part.name.empty()) add("after-pack", plan.variant.after_pack, after);
}

/// The smoke command runs as on a user's machine: in `folder` of a temporary one, with none of the build's
/// variables. `programs` is put first on its PATH.
Step smoke_step(const Plan& plan, const std::string& folder, const std::string& programs = {}) {
  const std::string temporary(temporary_placeholder);
  const std::string first = programs.empty() ? "" : programs + path_separator(plan);
  Step step{"smoke",
            config::expand(plan.variant.smoke, hook_variables(plan)),
            to_path(temporary + "/" + folder),
            {{"PATH", first + "/usr/bin:/bin"}, {"HOME", temporary}},
            true};
  if (plan.variant.os != Os::windows) return step;
  std::string windows = "C:\\Windows";
  for (const auto& [name, value] : plan.facts.environment) {
    if (lower(name) == "systemroot") windows = value;
  }
  step.env = {{"SYSTEMROOT", windows}, {"PATH", first + windows + "\\System32"}, {"TEMP", temporary}};
  return step;
}

/// pip keeps the build's variables, since they say where the wheel's dependencies come from. It is the
/// Python's own pip, which saves installing one in each environment.
void add_wheel_smoke(const Plan& plan, const host::Python& python, std::vector<Step>& steps) {
  const fs::path temporary = to_path(temporary_placeholder);
  const std::string environment = to_text(temporary / "venv");
  const std::string programs = environment + (plan.variant.os == Os::windows ? "/Scripts" : "/bin");
  const std::string program = python_program(python);
  const auto pip_install = [&](Strings argv) {
    argv.insert(argv.begin(),
                {program, "-m", "pip", "--python", environment, "install", "--disable-pip-version-check"});
    argv.insert(argv.end(), {"--no-compile", std::string(archives_placeholder)});
    return argv;
  };
  std::vector<Strings> commands = {{program, "-m", "venv", "--without-pip", environment}};
  if (python.torch_request.empty()) {
    commands.push_back(pip_install({"--ignore-installed"}));
  } else {
    // The environment is shown the build's torch only once it has the wheel, which that folder may hold too.
    commands.push_back(pip_install({"--ignore-installed", "--no-deps"}));
    commands.push_back(
        {programs + "/python", "-c",
         "import sys, sysconfig; open(sysconfig.get_path('purelib') + '/torch.pth', 'w').write(sys.argv[1])",
         python.torch ? to_text(python.torch->site) : "<torch's folder>"});
    commands.push_back(pip_install({}));
  }
  for (const Strings& argv : commands) steps.push_back({"smoke", argv, temporary, {}, false, python});
  steps.emplace_back(smoke_step(plan, "release", programs)).python = python;
}

}  // namespace

std::vector<Step> hook_steps(const Plan& plan, const Part& part) {
  std::vector<Step> steps;
  add_pack_hooks(plan, part, steps);
  if (plan.variant.smoke.empty()) return steps;
  if (plan.variant.releases_wheels()) {
    for (const host::Python& python : plan.facts.pythons) add_wheel_smoke(plan, python, steps);
  } else if (plan.variant.packs_archives()) {
    steps.push_back(smoke_step(plan, "release/" + plan.variant.prefix));
  }
  return steps;
}

}  // namespace cuship::plan
