#pragma once

// One compile, as it really runs: from the store where its answer cannot be stale, and else by the compiler.

#include "launcher/compile_record.hpp"
#include "launcher/module_name.hpp"

namespace cuship::launcher {

/// Runs `line` in the current folder, and notes in `record` how that went.
ProcessResult compile(const LauncherSettings& settings, const compiler::CompileLine& line,
                      const ModuleName& module, CompileRecord& record);

/// MSVC has no supported way to keep paths out of an object, so its results serve only one folder.
inline bool is_tied_to_folder(const compiler::CompileLine& line) {
  return on_windows || line.driver == compiler::Driver::msvc;
}

}  // namespace cuship::launcher
