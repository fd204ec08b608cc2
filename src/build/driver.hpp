#pragma once

// The two kinds of build, behind one interface: a CMake project, and a variant's own commands.

#include <functional>
#include <memory>

#include "build/compile.hpp"
#include "compiler/compile_commands.hpp"
#include "plan/plan.hpp"
#include "probe/source_files.hpp"

namespace cuship::build {

/// What a build system can tell before it compiles.
struct Preview {
  enum class CudaCompiles {
    listed,              ///< `commands` has them, so the pin and the gates can be checked at once.
    in_custom_commands,  ///< The project starts nvcc by itself, and is held to the pin afterwards.
    unknown,             ///< A variant's command is offered the list, and only its binaries are checked.
  };

  CudaCompiles cuda = CudaCompiles::unknown;
  std::vector<compiler::CompileCommand> commands;
  std::string ninja_file;         ///< The text of build.ninja, if there is one.
  bool has_own_commands = false;  ///< These may also make files that it does not name.
};

class BuildDriver {
 public:
  virtual ~BuildDriver() = default;

  /// Runs the phase that fills the build folder.
  virtual Preview prepare() = 0;
  /// Leaves only one shard's share of the files to compile. Returns whether there may be any.
  virtual bool keep_share(plan::Shard shard, const plan::Measurements& timings) = 0;
  /// Runs the plan's compile steps. `measured` are the times of earlier builds.
  virtual void compile(const plan::Measurements& measured) = 0;
};

/// What the driver for commands needs from the rest of a release.
struct CommandHooks {
  probe::IsOutput is_output;  ///< Says which files of the source to leave out of its copy.
  std::function<void()> stage_sdist;
  std::function<bool(const host::Python&)> has_wheel;    ///< Whether an earlier build serves this Python too.
  std::function<void(const host::Python&)> stage_wheel;  ///< Runs before the next Python's build begins.
  std::function<void(const Findings& left_out)> after_copy;
};

std::unique_ptr<BuildDriver> make_cmake_driver(const plan::Plan& plan, StepRunner& runner);
std::unique_ptr<BuildDriver> make_command_driver(const plan::CompilePlan& plan, StepRunner& runner,
                                                 CommandHooks hooks);

}  // namespace cuship::build
