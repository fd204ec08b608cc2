#include "plan/commands.hpp"

#include "base/quoting.hpp"
#include "base/redaction.hpp"
#include "config/variables.hpp"
#include "plan/variables.hpp"

namespace cuship::plan {

Command command_for(const CompilePlan& plan, const Step& step) {
  Command command{.argv = step.argv, .folder = step.folder, .env = step.env, .inherit_env = !step.clean_env};
  if (step.clean_env) return command;
  command.env.insert(plan.env.begin(), plan.env.end());
  command.unset = plan.unset;
  // What `env` may name and the plan leaves open: secrets, and the step's own Python and torch.
  Environment late = secret_variables(plan);
  for (const auto& [name, value] : plan.variant.env) {
    if (is_secret(name, value)) late[name] = config::expand(plan.env.at(name), late);
  }
  for (const auto& [name, value] : step.env) {
    if (name.starts_with("CUSHIP_PYTHON") || name.starts_with("CUSHIP_TORCH")) late[name] = value;
  }
  for (const auto& [name, unused] : plan.variant.env)
    command.env[name] = config::expand(command.env.at(name), late);
  return command;
}

std::string line_to_repeat(const CompilePlan& plan, const Command& command) {
  Strings words;
  for (auto [name, value] : command.env) {
    if (plan.variant.env.contains(name)) value = plan.env.at(name);  // Its secrets are not filled in.
    const bool ours = name == remote_cache_variable || name == "NINJA_STATUS" || name == "SOURCE_DATE_EPOCH";
    // The platform's variables amount to a whole developer prompt, which the text names instead.
    if (ours || plan.facts.platform_environment.contains(name) || is_secret(name, value)) continue;
    const auto inherited = plan.facts.environment.find(name);
    if (!has(plan.unset, name) &&
        value == (inherited == plan.facts.environment.end() ? "" : inherited->second))
      continue;
    words.push_back(on_windows ? "set \"" + name + "=" + value + "\" &&" : name + "=" + shell_line({value}));
  }
  words.push_back(native_line(without_secrets(command.argv)));
  return (on_windows ? "cd /d " : "cd ") + native_line({to_text(command.folder)}) + " && " + join(words, " ");
}

}  // namespace cuship::plan
