#pragma once

// The gates in a project's files as they are now. seen_compiles.hpp has the verdict on what a build has
// compiled.

#include "audit/gates/comparison.hpp"
#include "compiler/compile_commands.hpp"
#include "launcher/compile_record.hpp"
#include "launcher/settings.hpp"
#include "plan/compile_plan.hpp"

namespace cuship::checks {

/// A build's CUDA files, and their gates.
struct Sources {
  std::vector<audit::CudaFile> files;
  audit::Gates gates;
  bool needs_gates = true;  ///< If it does not, they stay unknown.
};

/// The folder from which findings name the project's files.
fs::path source_root_of(const plan::CompilePlan& plan);

/// How to compare this build's files. The results are kept in the compiler cache, if it has one.
audit::ComparisonOptions comparison_options(const plan::CompilePlan& plan,
                                            const launcher::LauncherSettings& launcher);

/// A build needs no gates if every promised GPU runs its own code. An audit also judges other lists.
enum class GateSearch { for_the_promise, always };

/// The quick search alone. With a promise, what it could not follow is left to the comparison.
Sources search_sources(const plan::CompilePlan& plan, const plan::Pins& pins,
                       const std::vector<compiler::CompileCommand>& commands,
                       const audit::ComparisonOptions& options,
                       GateSearch search = GateSearch::for_the_promise);

/// The same, with the real compiler's verdict for each promised GPU.
Sources compare_sources(Sources sources, const plan::Pins& pins, const audit::ComparisonOptions& options);

/// The CUDA compiles of `records` that are not among `known`: those of a variant's `command`, and those of a
/// CMake project's custom commands.
std::vector<compiler::CompileCommand> further_compiles(const plan::CompilePlan& plan,
                                                       const std::vector<launcher::CompileRecord>& records,
                                                       const std::vector<compiler::CompileCommand>& known);

/// `known`, less the CUDA files that the build did not compile, as with `targets`.
std::vector<compiler::CompileCommand> compiles_that_ran(const plan::CompilePlan& plan,
                                                        std::vector<compiler::CompileCommand> known);

/// native-cpu, for the compiles that have run, with the variant's acceptances applied.
Findings check_native_cpu(const plan::CompilePlan& plan, const std::vector<launcher::CompileRecord>& records);

}  // namespace cuship::checks
