#pragma once

#include <vector>

#include "release/session.hpp"

namespace cuship::release {

/// Fills the workspace's stage by `cmake --install` and by the variant's patterns. An empty stage is an
/// error.
void stage_release(Session& session);

/// Copies what each rule matches to `stage`/`to`, by its own name. A folder comes with its contents, and a
/// link with the files beside it that it leads to. Throws one input error for all rules that match nothing or
/// collide.
void stage_by_patterns(const std::vector<config::StageRule>& rules, const fs::path& build,
                       const fs::path& source, const fs::path& stage);

}  // namespace cuship::release
