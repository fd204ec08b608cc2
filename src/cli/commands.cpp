#include "cli/command.hpp"

namespace cuship::cli {

// Each is defined in the file of its name.

std::vector<Subcommand> all_commands() {
  std::vector<Subcommand> commands;
  return commands;
}

}  // namespace cuship::cli
