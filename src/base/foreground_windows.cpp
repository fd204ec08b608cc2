#include "base/foreground.hpp"

namespace cuship {

ProcessResult run_in_foreground(const Command& command) {
  Command shared = command;
  shared.own_group = false;
  shared.share_streams = true;
  return run(shared);
}

SharedFolder::SharedFolder(const fs::path& parent) : folder_(parent) {}

SharedFolder::~SharedFolder() = default;

void SharedFolder::hold(const fs::path& /*path*/) {}

}  // namespace cuship
