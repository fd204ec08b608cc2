#pragma once

// Commands that show what a compile would do, without doing it. Nothing here touches the disk.

#include "compiler/compile_line.hpp"

namespace cuship::compiler {

/// Runs every pass of the preprocessor that `line` would run, and writes its dependency file if it has one.
/// nvcc leaves each pass's text in `folder`; other compilers print their one text.
Strings preprocessing_command(const CompileLine& line, const fs::path& folder);

/// `line` less the options whose whole effect is in the preprocessed text or in the dependency file. The
/// object has a fixed name, unless its contents may depend on that.
Strings without_preprocessor_options(const CompileLine& line);

/// Makes the driver print the commands that it would run after preprocessing, with every option that
/// variables and configuration files add. Their temporary files are named in `folder`. Empty for MSVC.
Strings dry_run_command(const CompileLine& line, const fs::path& folder);

/// What the driver printed for that.
struct DryRun {
  Environment variables;  ///< Those that it sets, such as PATH.
  std::vector<Strings> commands;
};

DryRun read_dry_run(Driver driver, std::string_view output);

}  // namespace cuship::compiler
