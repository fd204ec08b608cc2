#include "release/workspace.hpp"

#include "base/error.hpp"
#include "base/quoting.hpp"
#include "release/compiler_identity.hpp"
#include "release/history.hpp"
#include "release/launcher.hpp"

namespace cuship::release {
namespace {

fs::path lock_file_of(const fs::path& workspace) { return fs::path(workspace) += ".lock"; }

void remove_expired_workspaces(const fs::path& parent) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(parent, ignored)) {
    if (!entry.is_directory(ignored) || !is_expired(entry.path())) continue;
    const FileLock lock(lock_file_of(entry.path()));
    if (is_expired(entry.path())) fs::remove_all(entry.path(), ignored);
  }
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
  // Only CUDA's own: the folder is first on PATH, and in a conda environment it also holds Python.
  for (const char* name :
       {"bin2c", "crt", "cu++filt", "cuobjdump", "fatbinary", "nvdisasm", "nvlink", "nvprune", "ptxas"}) {
    const fs::path program = toolkit.nvcc.parent_path() / name;
    if (fs::exists(program)) link(program, shim.parent_path());
  }
}

}  // namespace

std::unique_ptr<FileLock> open_workspace(const plan::Plan& plan, const std::function<void()>& on_wait) {
  const fs::path& root = plan.workspace.root;
  if (to_text(root).find_first_of(";\"$\n") != std::string::npos) {
    throw Error(Failure::input, "CMake cannot build in a folder with ; \" or $ in its path",
                "name another with --work-dir or CUSHIP_CACHE_DIR", {to_text(root)});
  }
  if (!plan.facts.work_parent) remove_expired_workspaces(root.parent_path());
  auto lock = std::make_unique<FileLock>(lock_file_of(root), on_wait);
  // A compiler of a build that was killed may still be writing here.
  std::error_code busy;
  for (int attempt = 0; attempt < 20 && (attempt == 0 || busy); ++attempt) fs::remove_all(root, busy);
  make_empty_folder(root);
  fs::create_directories(plan.workspace.build());
  return lock;
}

LauncherSettings set_up_launcher(const plan::Plan& plan) {
  const plan::Workspace& workspace = plan.workspace;
  LauncherSettings settings{.workspace = workspace.root, .nvcc_threads = plan.parallelism.nvcc_threads};
  settings.aliases.push_back({to_text(workspace.build()), to_text(workspace.build())});
  const auto alias = [&](const fs::path& folder, const char* name) {
    if (link_folder(folder, workspace.root / name))
      settings.aliases.push_back({to_text(folder), to_text(workspace.root / name)});
  };
  alias(plan.project.source, "src");
  if (const auto& top = plan.facts.source.repository; top && *top != plan.project.source) alias(*top, "top");

  if (const auto& toolkit = plan.facts.toolkit) {
    settings.toolkit_root = toolkit->layout == host::Layout::distribution ? "" : to_text(toolkit->root);
    settings.toolkit = toolkit->version;
    if (!plan.variant.commands.empty() && plan.facts.os != Os::windows) write_nvcc_shim(plan, *toolkit);
  }
  if (plan.variant.force_archs) settings.forced_archs = cuda::to_gencode_flags(plan.pins.archs);
  if (plan.cache) {
    settings.ccache = to_text(plan.facts.programs.ccache.value().path);
    settings.cache_folder = plan.cache->folder;
    settings.cache_size = plan.cache->size;
  }
  fs::create_directories(settings.records());
  write_launcher_settings(workspace.launcher_settings(), settings);
  return settings;
}

SurveyRequest survey_request(const plan::Plan& plan, const LauncherSettings& launcher,
                             const std::vector<plan::CompileCommand>& commands,
                             std::vector<fs::path> skipped) {
  SurveyRequest request{{},
                        std::move(skipped),
                        known_system_folders(launcher.identities()),
                        relative_aliases(launcher.aliases, plan.workspace.build())};
  const auto add = [&](const fs::path& folder) {
    const bool ours =
        std::any_of(launcher.aliases.begin(), launcher.aliases.end(),
                    [&](const PathAlias& alias) { return is_within(folder, to_path(alias.real)); });
    const bool toolkit = plan.facts.toolkit && is_within(folder, plan.facts.toolkit->root) &&
                         !is_within(plan.project.source, plan.facts.toolkit->root);
    if (toolkit || !(ours || is_within(folder, plan.project.source))) {
      if (!has(request.system_folders, to_text(folder))) request.system_folders.push_back(to_text(folder));
    } else if (!has(request.folders, folder)) {
      request.folders.push_back(folder);
    }
  };
  if (!plan.variant.commands.empty()) add(plan.workspace.build());
  for (const plan::CompileCommand& command : commands) {
    add(command.file.parent_path());
    for (const std::string& folder : include_folders(command.argv)) {
      add((command.folder / to_path(folder) / "x").lexically_normal().parent_path());
    }
  }
  return request;
}

fs::path real_path(const LauncherSettings& launcher, const fs::path& folder, const std::string& printed) {
  fs::path path = (folder / to_path(printed)).lexically_normal();
  for (const auto& [real, alias] : launcher.aliases) {
    if (is_within(path, to_path(alias))) return to_path(real) / path.lexically_relative(to_path(alias));
  }
  return path;
}

}  // namespace cuship::release
