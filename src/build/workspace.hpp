#pragma once

#include <functional>

#include "base/interrupt.hpp"
#include "build/compile_watch.hpp"
#include "host/build_environment.hpp"
#include "launcher/compile_record.hpp"
#include "launcher/settings.hpp"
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

/// Puts in an open workspace what the launcher needs: its settings, and the links that lead to the source.
/// `watch` is null where nothing will be compiled.
launcher::LauncherSettings set_up_launcher(const plan::Plan& plan, const CompileWatch* watch = nullptr);

/// The cache's remote storage, with any secret that it holds. Empty if there is none.
std::string remote_storage(const plan::Plan& plan);

}  // namespace cuship::build
