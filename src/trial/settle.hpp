#pragma once

// Finds the settings that a matrix lacks, by configuring its project in a scratch folder.

#include <functional>
#include <string_view>

#include "init/project_traits.hpp"
#include "init/setting.hpp"

namespace cuship::trial {

/// It is told of each trial. If it is unset, nothing of the project's is run.
using TrialLog = std::function<void(std::string_view)>;

struct Settled {
  Strings added;      ///< Such as "linux: USE_CUDA=ON".
  Findings findings;  ///< The faults that remain.
  bool found_no_cuda = false;
};

/// Completes the first matrix of a project: by trials where it can, and otherwise by guesses.
Settled settle_starter(init::Draft& draft, const init::ProjectTraits& traits, const TrialLog& say);

/// Tries one variant for each item of a user's matrix, and adds to `draft` only what a trial shows it to
/// need.
Settled settle_matrix(init::Draft& draft, const TrialLog& say);

}  // namespace cuship::trial
