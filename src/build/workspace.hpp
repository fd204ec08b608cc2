#pragma once

#include <functional>

#include "base/interrupt.hpp"
#include "host/build_environment.hpp"
#include "plan/plan.hpp"

namespace cuship::build {

/// Why the plan's workspace cannot be used, if it cannot. Changes nothing.
Findings check_workspace(const plan::Plan& plan);

/// The plan's workspace, emptied and held by this process. Workspaces that have not been used for a week are
/// removed.
class OpenWorkspace {
 public:
  /// Waits for any other build that holds it, and tells `say` so. `say` may be unset. No later build uses
  /// the folder if this one is killed, interrupted or still running at `deadline`.
  OpenWorkspace(const plan::Plan& plan, const std::function<void(std::string_view)>& say,
                Deadline deadline = {});
  ~OpenWorkspace();
  OpenWorkspace(const OpenWorkspace&) = delete;
  OpenWorkspace& operator=(const OpenWorkspace&) = delete;

 private:
  const plan::Plan& plan_;
  Deadline deadline_;
  FileLock lock_;
  host::ScanExclusions exclusions_;
};

}  // namespace cuship::build
