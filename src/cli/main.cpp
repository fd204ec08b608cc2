#include <cstdio>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/system.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/github_step.hpp"

namespace cuship::cli {
namespace {

int report_failure(const Error& error, const Strings& words) {
  show_live({});
  report_stop(error.findings());
  // What follows "--" is the user's own command.
  if (has(Strings(words.begin(), std::ranges::find(words, "--")), "--json")) {
    std::fputs(dump({{"schema", 1}, {"findings", findings_json(error.findings())}}).c_str(), stdout);
  }
  return static_cast<int>(error.failure());
}

int run_program(const std::string& name, const Strings& words) {
  try {
    // The launcher runs once per compile, and must die with its compiler, so it skips the usual start-up.
    if (const auto status = run_for_build(name, words)) return *status;
    prepare_console();
    catch_interrupts();
    return run_command_line(all_commands(), words);
  } catch (const Error& error) {
    return report_failure(error, words);
  } catch (const fs::filesystem_error& problem) {
    return report_failure(file_error(problem), words);
  } catch (const std::bad_alloc&) {
    return report_failure({Failure::system, "cuship has run out of memory", "free some, or raise its limit"},
                          words);
  } catch (const std::exception& problem) {
    return report_failure({Failure::system, problem.what()}, words);
  }
}

}  // namespace
}  // namespace cuship::cli

int main(int argc, char** argv) {
  try {
    const std::string name = argc > 0 ? cuship::to_text(cuship::fs::path(argv[0]).stem()) : "";
    const int status = cuship::cli::run_program(name, cuship::program_arguments(argc, argv));
    cuship::cli::close_fence();
    return status;
  } catch (...) {
    return static_cast<int>(cuship::Failure::system);
  }
}
