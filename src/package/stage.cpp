#include "package/stage.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/interrupt.hpp"
#include "base/own_folder.hpp"
#include "base/sha256.hpp"
#include "compiler/diagnosis.hpp"
#include "package/built_files.hpp"
#include "package/patterns.hpp"
#include "package/search_path.hpp"
#include "package/wheel_file.hpp"
#include "plan/commands.hpp"

namespace cuship::package {
namespace {

/// Copies files into the stage, and remembers where each came from.
class Stager {
 public:
  void copy(const fs::path& from, const fs::path& to, const config::StagePattern& item) {
    throw_if_interrupted();
    const fs::file_status status = fs::symlink_status(from);
    if (fs::is_directory(status)) {
      create_own_subfolder(to);
      for (const auto& entry : fs::directory_iterator(from))
        copy(entry.path(), to / entry.path().filename(), item);
      return;
    }
    const auto [origin, is_new] = origins_.try_emplace(to, from.lexically_normal());
    if (!is_new && origin->second == from.lexically_normal()) return;
    if (is_present(to)) {
      mistakes.push_back(
          {"stage-collision",
           fmt::format("{} would replace {} in the release", to_text(from),
                       is_new ? "the installed " + to_text(to.filename()) : to_text(origin->second)),
           "narrow the pattern, or give it another `to`", item.location});
      return;
    }
    create_own_subfolder(to.parent_path());
    // A link that an absolute pattern matches may point to another folder of this machine, which users do not
    // have. The file that it points to is copied in its place.
    const bool leads_away = fs::is_symlink(status) && to_path(item.pattern).has_root_path() &&
                            fs::read_symlink(from).has_parent_path() && fs::is_regular_file(from);
    if (!fs::is_symlink(status) || leads_away) {
      fs::copy_file(from, to);
      return;
    }
    fs::copy_symlink(from, to);
    const fs::path target = fs::read_symlink(from);
    if (!target.has_parent_path() && fs::is_regular_file(from))
      copy(from.parent_path() / target, to.parent_path() / target, item);
  }

  Findings mistakes;

 private:
  std::map<fs::path, fs::path> origins_;
};

void stage_built_files(const config::StagePattern& item, const plan::Workspace& workspace,
                       const fs::path& stage, const SearchPathEditor& editor, Stager& stager) {
  Findings unreadable;
  const std::vector<BuiltFile> files = find_built_files(workspace, item.pattern, unreadable);
  append(stager.mistakes, unreadable);
  for (const BuiltFile& file : files) {
    const fs::path copy = stage / to_path(item.to) / file.folder / file.path.filename();
    stager.copy(file.path, copy, item);
    if (stager.mistakes.empty() && !fs::is_symlink(copy)) editor.point_at_lib(copy, file.contents);
  }
  if (!files.empty() || !unreadable.empty()) return;
  Strings names;
  for (const BuiltFile& file : find_built_files(workspace, "*", unreadable)) {
    names.push_back(to_text(file.path.filename()));
  }
  stager.mistakes.push_back(
      {"stage-unmatched",
       fmt::format("the build made no program or library called '{}' in {}", item.pattern,
                   to_text(workspace.build())),
       names.empty() ? "check that it writes them there, or use `from`" : "it made " + join(names, ", "),
       item.location});
}

void install(const plan::Plan& plan, const plan::Artifact& artifact, Log& log) {
  for (const plan::Step& step : artifact.install) {
    const Command command = plan::command_for(plan, step);
    compiler::Diagnosis diagnosis;
    if (log.run(command, [&](std::string_view line) { diagnosis.read(line); }) == 0) continue;
    Finding finding{"install-failed", "`cmake --install` failed:\n  " + join(diagnosis.excerpt(), "\n  ")};
    if (!plan.variant.targets.empty())
      finding.fix = "it may install more than `targets` builds: name `components`, or `stage` patterns";
    finding.add_fix(log.how_to_repeat(plan::line_to_repeat(plan, command)));
    throw Error(Failure::system, {finding});
  }
  const fs::path tree = plan.workspace.installed() / fs::path(plan::install_prefix).relative_path();
  if (fs::exists(tree)) fs::rename(tree, artifact.stage);
  if (const auto stray = any_file_in(plan.workspace.installed())) {
    throw Error(Failure::input,
                "the project installs /" + to_text(stray->lexically_relative(plan.workspace.installed())) +
                    ", outside the release",
                "give that install rule a relative destination, leave it out with `components`, or use "
                "`stage` patterns",
                plan.variant.place("stage"));
  }
}

}  // namespace

void stage_by_patterns(const plan::Plan& plan, const fs::path& stage) {
  Stager stager;
  for (const config::StagePattern& item : plan.artifacts.front().stage_patterns) {
    if (item.origin == config::StagePattern::Origin::built) {
      stage_built_files(item, plan.workspace, stage, SearchPathEditor(plan.facts.patchelf), stager);
      continue;
    }
    const fs::path root =
        item.origin == config::StagePattern::Origin::source ? plan.source : plan.workspace.build();
    const std::set<fs::path> matches = matches_of(item.pattern, root);
    if (matches.empty()) stager.mistakes.push_back(matches_nothing(item, root));
    for (const fs::path& match : matches)
      stager.copy(match, (stage / to_path(item.to) / match.filename()).lexically_normal(), item);
  }
  if (!stager.mistakes.empty()) throw Error(Failure::input, stager.mistakes);
}

void merge_stage(const fs::path& from, const fs::path& to, const std::string& python, Log& log) {
  create_own_subfolder(to);
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(from), {})) {
    const fs::path target = to / path.filename();
    const std::string name = to_text(path.filename());
    if (!is_present(target)) {
      fs::rename(path, target);
    } else if (fs::is_directory(fs::symlink_status(path))) {
      merge_stage(path, target, python, log);
    } else if (fs::is_symlink(path)
                   ? fs::is_symlink(target) && fs::read_symlink(path) == fs::read_symlink(target)
                   : sha256_file(path) == sha256_file(target)) {
      continue;
    } else {
      log.check({{"stage-collision",
                  fmt::format("the build for {} staged another {} than the one before it", python, name),
                  "put ${CUSHIP_PYTHON_VERSION} in its name, or leave it out"}});
    }
  }
}

void stage_release(const plan::Plan& plan, Log& log) {
  const plan::Artifact& artifact = plan.artifacts.front();
  install(plan, artifact, log);
  if (plan.variant.pythons.empty()) stage_by_patterns(plan, artifact.stage);
  if (plan.variant.releases_wheels() && wheels_in(artifact.stage).empty()) {
    throw Error(Failure::input, "no wheel was staged for " + plan.variant.name,
                "have the command put one in $CUSHIP_STAGE, name it under `stage`, or let `python` build it",
                plan.variant.place("formats"));
  }
  if (any_file_in(artifact.stage)) return;
  throw Error(Failure::input, "nothing was staged for " + plan.variant.name,
              plan.variant.build_kind() == config::BuildKind::cmake
                  ? "add install() rules to the project, or write `stage: {built: \"*\"}`"
                  : "have the command install into $CUSHIP_STAGE, or write `stage: {built: \"*\"}`",
              plan.variant.place("stage"));
}

}  // namespace cuship::package
