#include "monitor/launcher_setup.hpp"

#include "base/own_folder.hpp"
#include "base/quoting.hpp"
#include "launcher/shims.hpp"

namespace cuship::monitor {
namespace {

void write_nvcc_script(const plan::CompilePlan& plan, const host::Toolkit& toolkit) {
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

void write_shims(const plan::CompilePlan& plan) {
  const plan::Workspace& workspace = plan.workspace;
  const auto& toolkit = plan.facts.toolkit;
  const bool is_command = plan.variant.build_kind() == config::BuildKind::command;
  if (!on_windows) {
    if (toolkit && is_command) write_nvcc_script(plan, *toolkit);
    return;
  }
  const auto write = [&](const fs::path& shim, const fs::path& compiler) {
    launcher::write_shim(plan.facts.cuship, shim.parent_path(), {workspace.launcher_settings(), compiler});
  };
  if (toolkit) write(workspace.nvcc_shim(), toolkit->nvcc);
  if (!is_command) return;
  if (const auto cl = find_program("cl", plan::build_variable(plan, "PATH"))) {
    write(workspace.cl_shim(), *cl);
    write_file(workspace.vcvarsall(), "");
  }
}

/// Has the launcher keep the places of the checkout and of the toolkit out of every object.
void hide_folders(const plan::CompilePlan& plan, launcher::LauncherSettings& settings) {
  const plan::Workspace& workspace = plan.workspace;
  settings.aliases.push_back({to_text(workspace.build()), to_text(workspace.build())});
  // A backend builds a wheel outside the copy of the source, and a project may reach above its own folder.
  if (plan.variant.build_kind() == config::BuildKind::command) {
    for (const fs::path& folder : {workspace.tree(), workspace.wheel_build()})
      settings.aliases.push_back({to_text(folder), to_text(folder)});
  }
  const auto alias = [&](const fs::path& folder, const char* name) {
    if (link_folder(folder, workspace.root / name))
      settings.aliases.push_back({to_text(folder), to_text(workspace.root / name)});
  };
  alias(plan.source, "src");
  if (const auto& top = plan.facts.source.repository; top && *top != plan.source) alias(*top, "top");
  if (const auto& toolkit = plan.facts.toolkit; toolkit && toolkit->layout != host::Layout::distribution)
    settings.toolkit_root = to_text(toolkit->root);
}

}  // namespace

launcher::LauncherSettings set_up_launcher(const plan::CompilePlan& plan, const Interception* interception) {
  const plan::Workspace& workspace = plan.workspace;
  launcher::LauncherSettings settings{
      .workspace = workspace.root,
      .cuship = plan.facts.cuship,
      .project = plan.name,
      .compiles_at_once = plan.parallelism.compiles_at_once(),
      .nvcc_threads = plan.parallelism.nvcc_threads,
      .forced_archs = plan.forced_archs,
      .forced_host_compiler = plan.forced_host_compiler,
      .user_disabled_ccache =
          plan.facts.environment.contains("CCACHE_DISABLE") || plan.variant.env.contains("CCACHE_DISABLE")};
  if (plan.in_place) {
    settings.in_place = plan.source;
    settings.default_archs = cuda::to_gencode_flags(plan.pins.archs);
  } else {
    hide_folders(plan, settings);
    write_shims(plan);
  }
  // Meson and setuptools have no variable for the list.
  if (!plan.variant.pythons.empty()) settings.default_archs = cuda::to_gencode_flags(plan.pins.archs);
  if (interception != nullptr) {
    settings.stray_flag = interception->stray_flag();
    settings.watcher = interception->watcher();
  }
  settings.fingerprint = plan.cache && plan.cache->fingerprint;
  if (plan.cache) {
    settings.store = {plan.cache->folder, plan.cache->size, workspace.root};
    settings.ccache = plan.cache->ccache;
    try {
      claim_folder(plan.cache->folder);
    } catch (const std::exception& problem) {
      cache::note_fault(*settings.store, problem.what());
    }
  }
  fs::create_directories(settings.records());
  launcher::write_launcher_settings(workspace.launcher_settings(), settings);
  return settings;
}

}  // namespace cuship::monitor
