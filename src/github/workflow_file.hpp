#pragma once

// A workflow as a file in a repository: what is kept from the last one, and what changes.

#include <optional>
#include <string>

#include "base/files.hpp"
#include "base/finding.hpp"
#include "config/matrix.hpp"

namespace cuship::github {

/// The top of the git work tree that holds the matrix. Outside git, its folder, or the one above `configs`.
fs::path repository_of(const fs::path& matrix_file);
/// .github/workflows/cuship.yml in that repository.
fs::path default_workflow_file(const fs::path& matrix_file);

struct WorkflowUpdate {
  std::string text;
  std::string action;
  bool replaces_foreign_file = false;  ///< The file is there, and cuship did not write it.
  std::optional<Finding> drift;        ///< An error at the first line that differs, unless `file` is current.
  Findings findings;                   ///< Warnings, among them each check that would vanish.
};

/// What `file` should hold. Its triggers and its actions' versions are kept; `action` replaces cuship's own.
/// Writes nothing. Throws an input error for a matrix whose jobs could not run.
WorkflowUpdate prepare_workflow(const config::Matrix& matrix, const fs::path& file,
                                const std::optional<std::string>& action = {});

}  // namespace cuship::github
