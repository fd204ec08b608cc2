#include "cli/command.hpp"

namespace cuship::cli {

// Each is defined in the file of its name.
Subcommand init_command();
Subcommand plan_command();
Subcommand build_command();
Subcommand exec_command();
Subcommand cache_command();
Subcommand audit_command();
Subcommand size_command();
Subcommand pack_command();
Subcommand index_command();
Subcommand verify_command();
Subcommand diff_command();
Subcommand reproduce_command();
Subcommand github_command();
Subcommand doctor_command();
Subcommand toolkit_command();
Subcommand explain_command();
Subcommand help_command();
Subcommand completions_command();

std::vector<Subcommand> all_commands() {
  std::vector<Subcommand> commands;
  commands.push_back(init_command());
  commands.push_back(plan_command());
  commands.push_back(build_command());
  commands.push_back(exec_command());
  commands.push_back(cache_command());
  commands.push_back(audit_command());
  commands.push_back(size_command());
  commands.push_back(pack_command());
  commands.push_back(index_command());
  commands.push_back(verify_command());
  commands.push_back(diff_command());
  commands.push_back(reproduce_command());
  commands.push_back(github_command());
  commands.push_back(doctor_command());
  commands.push_back(toolkit_command());
  commands.push_back(explain_command());
  commands.push_back(help_command());
  commands.push_back(completions_command());
  return commands;
}

}  // namespace cuship::cli
