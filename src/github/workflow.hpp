#pragma once

#include <string>

#include "config/matrix.hpp"

namespace cuship::github {

/// What a workflow needs besides the matrix.
struct WorkflowSettings {
  std::string matrix_path;  ///< From the repository's root.
  std::string triggers;     ///< The whole `on:` block, ending in a newline.
  std::string action;       ///< What `uses:` says for cuship's own.
  Strings kept_actions;     ///< Others in the versions that the user chose, each with any comment.
};

/// The first line of every generated workflow.
inline constexpr std::string_view workflow_mark = "# Written by `cuship github workflow`.";

/// Pushes to `branches`, the tags that release, pull requests, the merge queue and runs by hand.
std::string default_triggers(const config::Matrix& matrix, const Strings& branches);

/// The whole file. The matrix must have passed check_jobs().
std::string workflow_text(const config::Matrix& matrix, const WorkflowSettings& settings);

}  // namespace cuship::github
