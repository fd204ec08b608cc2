#pragma once

// ccache, for the C and C++ compiles whose further files cuship cannot key, such as those with --coverage. It
// has a folder inside cuship's store, and none of the user's settings.

#include "launcher/compiler_run.hpp"
#include "launcher/open_cache.hpp"

namespace cuship::launcher {

/// Runs `line` through ccache, and notes a hit or a miss in `record`. Nothing if the compile is still to be
/// run.
std::optional<ProcessResult> compile_with_ccache(OpenCache& cache, const compiler::CompileLine& line,
                                                 CompilerRun& compiler, CompileRecord& record);

}  // namespace cuship::launcher
