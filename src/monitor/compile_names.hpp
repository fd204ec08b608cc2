#pragma once

// From the paths that a compile had in the workspace to the names that the user knows.

#include "compiler/compile_line.hpp"
#include "launcher/compile_record.hpp"
#include "plan/compile_plan.hpp"

namespace cuship::monitor {

/// The absolute path of a compile's object.
fs::path object_path(const launcher::CompileRecord& record);

/// The source of a compile, as the user knows it: relative to the source or the build folder, if it lies in
/// one.
std::string source_name(const plan::CompilePlan& plan, const launcher::CompileRecord& record);

/// Its object, relative to the build folder. For an object elsewhere, whose folder may be temporary, the file
/// name.
std::string object_name(const plan::CompilePlan& plan, const launcher::CompileRecord& record);

/// A path that a compiler printed, as the user knows it.
fs::path real_path(const std::vector<compiler::PathAlias>& aliases, const fs::path& folder,
                   const std::string& printed);

}  // namespace cuship::monitor
