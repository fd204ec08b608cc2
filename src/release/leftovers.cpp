#include "release/leftovers.hpp"

#include <set>

#include "audit/acceptance.hpp"
#include "base/own_folder.hpp"
#include "base/sha256.hpp"
#include "manifest/checksums.hpp"
#include "package/built_files.hpp"
#include "package/hooks.hpp"
#include "package/patterns.hpp"
#include "package/wheel_file.hpp"

namespace cuship::release {
namespace {

bool was_there_before(const plan::Plan& plan, const fs::path& file) {
  std::error_code unreadable;
  return fs::is_regular_file(file, unreadable) && !changed_since(file, plan.workspace.running());
}

bool is_installed_tool(const plan::Plan& plan, const fs::path& file, const fs::path& repository) {
  if (const auto& toolkit = plan.facts.toolkit;
      toolkit && is_within(file, resolved(toolkit->root)) && !is_within(repository, resolved(toolkit->root)))
    return true;
  for (fs::path folder = file.parent_path(); folder != repository; folder = folder.parent_path()) {
    if (folder.filename() == ".git" || is_own_folder(folder) || fs::exists(folder / "pyvenv.cfg") ||
        fs::exists(folder / "conda-meta"))
      return true;
  }
  return file.filename() == ".git";
}

/// The files and folders that the project's install rules name. CMake writes each in full, and in quotes.
std::set<fs::path> installed_paths(const plan::Plan& plan) {
  std::set<fs::path> paths;
  for (const fs::path& script : package::matches_of("**/cmake_install.cmake", plan.workspace.build())) {
    for (const std::string& line : split(read_file(script), "\n")) {
      if (!line.starts_with("file(INSTALL") && !line.starts_with('"')) continue;
      for (const std::string& word : split(line, "\"")) {
        if (to_path(word).is_absolute()) paths.insert(to_path(word).lexically_normal());
      }
    }
  }
  return paths;
}

/// A command can stage any file of its copy. One that it has built again is no longer the checkout's.
void add_copied_files(const plan::Plan& plan, const probe::SourceFiles& sources, const fs::path& top,
                      std::set<fs::path>& files) {
  for (const auto& [file, tracking] : sources) {
    const fs::path copy = plan.workspace.tree() / file.lexically_relative(top);
    if (tracking == probe::Tracking::untracked &&
        (!package::is_present(copy) || package::is_copied_binary(plan.workspace, copy)))
      files.insert(file);
  }
}

}  // namespace

std::set<fs::path> files_offered_to_stage(const plan::Plan& plan, const fs::path& top) {
  const plan::Artifact& artifact = plan.artifacts.front();
  std::set<fs::path> roots = artifact.install.empty() ? std::set<fs::path>{} : installed_paths(plan);
  for (const config::StagePattern& item : artifact.stage_patterns) {
    if (item.origin == config::StagePattern::Origin::source || to_path(item.pattern).is_absolute())
      roots.merge(package::matches_of(item.pattern, plan.source));
  }
  std::set<fs::path> files;
  for (const fs::path& root : roots) {
    std::error_code unreadable;
    const fs::path real = fs::canonical(root, unreadable);
    if (!is_within(real, top) || is_within(real, plan.workspace.root)) continue;
    files.insert(real);
    for (const auto& entry :
         fs::recursive_directory_iterator(real, fs::directory_options::skip_permission_denied, unreadable))
      files.insert(entry.path());
  }
  return files;
}

probe::IsOutput outputs_in_source(const plan::Plan& plan, const std::optional<fs::path>& shard_folder) {
  std::vector<fs::path> folders = {resolved(plan.options.out)};
  if (shard_folder) folders.push_back(resolved(*shard_folder));
  std::set<std::string> released = manifest::released_names(folders.front());
  released.insert({plan::checksums_name, plan::release_lock_name});
  return [folders, released, cache = plan.facts.cache_folder](const fs::path& path) {
    const std::string name = to_text(path.filename());
    const auto holds_it = [&](const fs::path& folder) { return is_within(path, folder); };
    if (glob_match("*.shard-*-of-*.tar", name) && std::ranges::any_of(folders, holds_it)) return true;
    if (path.parent_path() == folders.front() &&
        (released.contains(name) || name.ends_with(".whl") || name.starts_with(".cuship-")))
      return true;
    return probe::is_cache_or_workspace(path, cache);
  };
}

Strings untracked_inputs(const plan::Plan& plan, const build::Inputs& inputs) {
  if (!plan.facts.source.repository) return {};
  const fs::path& repository = *plan.facts.source.repository;
  std::set<fs::path> files;
  for (const auto& [input, digests] : inputs) {
    if (!is_within(input, repository) || !was_there_before(plan, input)) continue;
    // Both a link and its target count. An untracked link decides which file is read, and a tracked link may
    // lead to an untracked file.
    for (const fs::path& file : {resolved(input.parent_path()) / input.filename(), resolved(input)}) {
      if (is_within(file, repository)) files.insert(file);
    }
  }
  if (files.empty()) return {};
  const probe::SourceFiles sources = probe::list_source_files(repository, outputs_in_source(plan, {}));
  Strings names;
  for (const fs::path& file : files) {
    const bool is_tracked = sources.contains(file) && sources.at(file) == probe::Tracking::tracked;
    if (!is_tracked && !is_installed_tool(plan, file, repository))
      names.push_back(to_text(file.lexically_relative(repository)));
  }
  return names;
}

std::vector<fs::path> stale_files_in_stage(const plan::Plan& plan) {
  const fs::path top = plan.facts.source.work_tree.value_or(plan.source);
  const bool is_copied = plan.variant.build_kind() == config::BuildKind::command;
  std::set<fs::path> files = files_offered_to_stage(plan, top);
  if (files.empty() && !is_copied) return {};
  const probe::SourceFiles sources = probe::list_source_files(top, outputs_in_source(plan, {}));
  if (is_copied) add_copied_files(plan, sources, top, files);
  std::erase_if(files, [&](const fs::path& file) {
    const auto listed = sources.find(file);
    return (listed != sources.end() &&
            (listed->second == probe::Tracking::tracked || !probe::is_compiled(file))) ||
           !was_there_before(plan, file) || is_installed_tool(plan, file, top);
  });
  if (files.empty()) return {};

  std::multimap<fs::path, std::string> staged;
  for (const archive::HashedEntry& member : package::list_stage(plan, plan.workspace.stage()))
    staged.emplace(to_path(member.entry.name).filename(), member.sha256);
  for (const fs::path& wheel : package::wheels_in(plan.workspace.stage()))
    staged.emplace(wheel.filename(), sha256_file(wheel));
  std::vector<fs::path> stale;
  for (const fs::path& file : files) {
    const auto [first, last] = staged.equal_range(file.filename());
    if (std::any_of(first, last, [&](const auto& member) { return member.second == sha256_file(file); }))
      stale.push_back(file);
  }
  return stale;
}

Findings stale_file_findings(const plan::Plan& plan, const std::vector<fs::path>& files) {
  Findings findings;
  for (const fs::path& file : files) {
    const std::string name = to_text(file.lexically_relative(plan.source));
    findings.push_back(
        {"stale-file",
         "this build did not make the file, git does not track it, and the release holds it",
         "delete it if an earlier build left it; if it belongs there, commit it or accept this finding",
         {name},
         name});
  }
  return audit::apply_acceptances(findings, plan.variant.accept);
}

}  // namespace cuship::release
