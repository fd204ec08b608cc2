#include <cstdio>

#include "base/error.hpp"
#include "cli/command.hpp"
#include "release/launcher.hpp"

namespace cuship::cli {

int run_launch(const Strings& words) {
  if (words.size() < 3) throw Error(Failure::input, "`launch` is for cuship's own use", "run `cuship build`");
  const ProcessResult result =
      release::launch(release::read_launcher_settings(to_path(words[1])), {words.begin() + 2, words.end()});
  std::fwrite(result.output.data(), 1, result.output.size(), stdout);
  std::fwrite(result.errors.data(), 1, result.errors.size(), stderr);
  return result.exit_code;
}

}  // namespace cuship::cli
