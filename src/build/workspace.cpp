#include "build/workspace.hpp"

#include "base/error.hpp"
#include "base/own_folder.hpp"
#include "probe/history.hpp"

namespace cuship::build {
namespace {

void remove_if_expired(const plan::Workspace& workspace) {
  const fs::path& folder = workspace.root;
  if (!probe::is_expired(folder) || !is_own_folder(folder)) return;
  const FileLock lock(workspace.lock());
  if (probe::is_expired(folder)) remove_own_folder(folder);
}

/// A killed build's folder keeps its name taken until it expires, and its log, which may say what happened.
void empty_if_abandoned(const plan::Workspace& workspace) {
  if (!probe::is_abandoned(workspace) || !fs::exists(workspace.running())) return;
  fs::rename(workspace.running(), workspace.abandoned());
  empty_own_folder(workspace.root, {workspace.abandoned(), workspace.log()});
}

/// Clears old workspaces away, and returns the file to lock for this one. The clearing comes first, since it
/// takes each workspace's lock too.
fs::path make_room_for_workspace(const plan::Plan& plan) {
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(plan.workspace.root.parent_path(), absent)) {
    if (!entry.is_directory(absent) || write_denial(entry.path())) continue;
    try {
      empty_if_abandoned({entry.path()});
      if (!plan.options.work_parent) remove_if_expired({entry.path()});
    } catch (const fs::filesystem_error&) {
      continue;  // It is only clutter, and another build may be clearing it too.
    }
  }
  return plan.workspace.lock();
}

}  // namespace

Findings check_workspace(const plan::Plan& plan) {
  const fs::path& root = plan.workspace.root;
  if (to_text(root).find_first_of(";\"$\n") != std::string::npos) {
    return {{"",
             "CMake cannot build in a folder with ; \" or $ in its path",
             "name another with --work-dir or CUSHIP_CACHE_DIR",
             {to_text(root)}}};
  }
  if (!can_claim_folder(root)) return {foreign_file(root)};
  if (const std::error_code denial = write_denial(root)) {
    return {{"cache-unwritable",
             "cannot write to the build folder: " + denial.message(),
             "name a folder of your own with CUSHIP_CACHE_DIR or --work-dir",
             {to_text(root)}}};
  }
  return {};
}

OpenWorkspace::OpenWorkspace(const plan::Plan& plan, const std::function<void(std::string_view)>& say,
                             Deadline deadline)
    : plan_(plan),
      deadline_(deadline),
      lock_(make_room_for_workspace(plan),
            [&] {
              if (say) say("waiting for another build of " + plan.variant.name);
            }),
      exclusions_({plan.workspace.root, plan.facts.cache_folder},
                  host::toolchain_programs(plan.facts.programs, plan.facts.toolkit),
                  [say](std::string_view text) {
                    if (say) say(text);
                  }) {
  const fs::path& root = plan.workspace.root;
  if (fs::exists(plan.workspace.running()) || fs::exists(plan.workspace.abandoned())) {
    throw Error(Failure::system,
                "the build that this one waited for was killed, and may have left programs running here",
                "run it again, and it takes a new folder", {to_text(root)});
  }
  empty_own_folder(root);
  fs::create_directories(plan.workspace.build());
  write_file(plan.workspace.running(), "");
}

OpenWorkspace::~OpenWorkspace() {
  // A build that was stopped has killed its programs, but not one that had left their session.
  if (interrupted() || (deadline_ && std::chrono::steady_clock::now() >= *deadline_)) return;
  std::error_code left;  // It expires like any workspace.
  fs::remove(plan_.workspace.running(), left);
}

}  // namespace cuship::build
