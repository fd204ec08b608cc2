#include "build/workspace.hpp"

#include "base/error.hpp"
#include "base/own_folder.hpp"
#include "base/quoting.hpp"
#include "base/redaction.hpp"
#include "config/variables.hpp"
#include "plan/variables.hpp"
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

void write_nvcc_shim(const plan::Plan& plan, const host::Toolkit& toolkit) {
  const fs::path shim = plan.workspace.nvcc_shim();
  Strings argv = plan::launcher_argv(plan);
  argv.push_back(to_text(toolkit.nvcc));
  write_file(shim, "#!/bin/sh\nexec " + shell_line(argv) + " \"$@\"\n");
  fs::permissions(shim, fs::perms::owner_all);
  const auto link = [](const fs::path& target, const fs::path& folder) {
    if (!fs::exists(folder / target.filename())) fs::create_symlink(target, folder / target.filename());
  };
  for (const auto& entry : fs::directory_iterator(toolkit.root)) link(entry.path(), plan.workspace.toolkit());
  // Only CUDA's own programs are linked. The folder is first on PATH, and in a conda environment the
  // toolkit's also holds Python.
  for (const char* name :
       {"bin2c", "crt", "cu++filt", "cuobjdump", "fatbinary", "nvdisasm", "nvlink", "nvprune", "ptxas"}) {
    const fs::path program = toolkit.nvcc.parent_path() / name;
    if (fs::exists(program)) link(program, shim.parent_path());
  }
}

/// Has the launcher keep the places of the checkout and of the toolkit out of every object.
void hide_folders(const plan::Plan& plan, launcher::LauncherSettings& settings) {
  const plan::Workspace& workspace = plan.workspace;
  settings.aliases.push_back({to_text(workspace.build()), to_text(workspace.build())});
  // A backend builds a wheel outside the copy of the source, and a project may reach above its own folder.
  if (plan.variant.build_kind() == config::BuildKind::command) {
    for (const fs::path& folder : {workspace.tree(), workspace.pass()})
      settings.aliases.push_back({to_text(folder), to_text(folder)});
  }
  const auto alias = [&](const fs::path& folder, const char* name) {
    if (link_folder(folder, workspace.root / name))
      settings.aliases.push_back({to_text(folder), to_text(workspace.root / name)});
  };
  alias(plan.project.source, "src");
  if (const auto& top = plan.facts.source.repository; top && *top != plan.project.source) alias(*top, "top");
  if (const auto& toolkit = plan.facts.toolkit; toolkit && toolkit->layout != host::Layout::distribution)
    settings.toolkit_root = to_text(toolkit->root);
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

launcher::LauncherSettings set_up_launcher(const plan::Plan& plan, const CompileWatch* watch) {
  const plan::Workspace& workspace = plan.workspace;
  launcher::LauncherSettings settings{
      .workspace = workspace.root,
      .cuship = plan.facts.cuship,
      .project = plan.project.name,
      .compiles_at_once = plan.parallelism.compiles_at_once(),
      .nvcc_threads = plan.parallelism.nvcc_threads,
      .forced_archs = plan.forced_archs,
      .user_disabled_ccache =
          plan.facts.environment.contains("CCACHE_DISABLE") || plan.variant.env.contains("CCACHE_DISABLE")};
  if (plan.in_place) {
    settings.in_place = plan.project.source;
    settings.default_archs = cuda::to_gencode_flags(plan.pins.archs);
  } else {
    hide_folders(plan, settings);
    if (plan.facts.toolkit && plan.variant.build_kind() == config::BuildKind::command &&
        plan.facts.os != Os::windows)
      write_nvcc_shim(plan, *plan.facts.toolkit);
  }
  // Meson and setuptools have no variable for the list.
  if (!plan.variant.pythons.empty()) settings.default_archs = cuda::to_gencode_flags(plan.pins.archs);
  if (watch != nullptr) {
    settings.stray_flag = watch->stray_flag();
    settings.watcher = watch->watcher();
  }
  settings.fingerprint = plan.cache && plan.cache->fingerprint;
  if (plan.cache) {
    settings.store = {plan.cache->folder, plan.cache->size, workspace.root};
    settings.ccache = plan.cache->ccache;
    try {
      claim_folder(plan.cache->folder);
    } catch (const std::exception& problem) {
      cache::note_fault(*settings.store, cache::Fault::local, problem.what());
    }
  }
  fs::create_directories(settings.records());
  launcher::write_launcher_settings(workspace.launcher_settings(), settings);
  return settings;
}

std::string remote_storage(const plan::Plan& plan) {
  return config::expand(plan::build_variable(plan, remote_cache_variable), plan::secret_variables(plan));
}

}  // namespace cuship::build
