#include "cli/command.hpp"

namespace cuship::cli {

// Each is defined in the file of its name.
Subcommand pack_command();

std::vector<Subcommand> all_commands() {
  std::vector<Subcommand> commands;
  commands.push_back(pack_command());
  return commands;
}

}  // namespace cuship::cli
