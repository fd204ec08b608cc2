#pragma once

#include "compiler/compile_line.hpp"
#include "compiler/diagnosis.hpp"
#include "plan/compile_plan.hpp"

namespace cuship::build {

/// Finds the files of the user's checkout that a tool in `folder` has printed, by way of the workspace's
/// links or in a command's copy.
struct PrintedPaths {
  const plan::CompilePlan& plan;
  fs::path folder;
  std::vector<compiler::PathAlias> aliases;

  /// Nothing if there is no such file anywhere.
  std::optional<fs::path> true_path(const std::string& printed) const;
  /// Empty if there is no such file anywhere.
  Location true_place(Location printed) const;
  /// The excerpt with the true path of each file that it names with a line, as in `k.cu(3)` or `k.h:3`.
  Strings true_excerpt(const compiler::Diagnosis& diagnosis) const;
};

}  // namespace cuship::build
