#pragma once

// Commands are data. command_line.cpp parses and documents them; completions are written from them.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace cuship::cli {

struct Option {
  /// "--out", or "-m,--matrix"; a name without dashes is a positional argument.
  std::string names;
  /// What help shows for the value, such as "DIR". Empty for a flag.
  std::string value;
  std::string help;
  bool repeats = false;
  bool required = false;
};

/// The values on a command line, by each option's last name: "--matrix", or "VARIANT".
struct Arguments {
  std::map<std::string, Strings> given;

  bool flag(const std::string& name) const { return given.contains(name); }
  std::optional<std::string> value(const std::string& name) const;
  Strings values(const std::string& name) const;
  /// Every value of a repeatable option, split at `;` and `,`.
  Strings list(const std::string& name) const;
  /// Throws an input error unless the value is a whole number within the bounds.
  std::optional<int> integer(const std::string& name, int lowest, int highest) const;
  /// Throws an input error, which offers `example`, unless the value is a dotted version of `fewest_parts` or
  /// more whose first lies within the bounds.
  std::optional<Version> version(const std::string& name, int lowest, int highest, std::size_t fewest_parts,
                                 const std::string& example) const;
};

/// "OPTION cannot be 'VALUE'", and what to give in its place.
Error bad_value(const std::string& option, const std::string& value, const std::string& example);

/// Before a command reads these paths, finishes any release there that was cut short. Throws if it cannot.
void recover_releases(const Strings& paths);

struct Subcommand {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  Strings examples;
  /// Returns the exit status. Unset for a command that only groups others.
  std::function<int(const Arguments&)> run;
  std::vector<Subcommand> children;
};

inline Option json_option() { return {"--json", "", "Print one JSON document on standard output"}; }
inline Option matrix_option() {
  return {"-m,--matrix", "FILE", "The build matrix (default: configs/matrix.yaml)"};
}
inline Option jobs_option() {
  return {"-j,--jobs", "N", "Compiles at once, in place of the number sized from this machine"};
}
inline Option no_cache_option() {
  return {"--no-cache", "", "Compile everything, without the compiler cache"};
}

inline Option trace_option() {
  return {"--trace", "FILE", "Write when each file, architecture and step ran, as a trace for Perfetto"};
}

/// The file that an option names for a command to write at its end. Throws at once if that is a folder.
std::optional<fs::path> output_file(const Arguments& arguments, const std::string& option);

inline std::optional<int> job_count(const Arguments& arguments) {
  return arguments.integer("--jobs", 1, 4096);
}
inline std::string matrix_path(const Arguments& arguments) {
  return arguments.value("--matrix").value_or("configs/matrix.yaml");
}

inline constexpr const char* program_summary =
    "Builds CUDA releases from a matrix, and proves which GPUs they run on.";
inline constexpr const char* exit_statuses =
    "0 done, 1 a check failed, 2 bad usage or input, 3 a tool or the system failed.";

/// Every command, in the order that help lists them.
std::vector<Subcommand> all_commands();

/// Runs `cuship launch SETTINGS COMPILER ARGUMENT...`, or stands in for the tool whose `name` this program
/// was started under. Returns the exit status, or nothing if it is neither.
std::optional<int> run_for_build(const std::string& name, const Strings& words);

/// Parses `words`, runs the command and returns its exit status.
int run_command_line(const std::vector<Subcommand>& commands, const Strings& words);

}  // namespace cuship::cli
