#include "release/source_changes.hpp"

#include "audit/acceptance.hpp"
#include "base/sha256.hpp"
#include "probe/checkout.hpp"
#include "release/leftovers.hpp"

namespace cuship::release {

SourceChanges::SourceChanges(const plan::Plan& plan, std::vector<fs::path> own_folders)
    : plan_(plan), repository_(plan.facts.source.repository), own_folders_(std::move(own_folders)) {
  look_again();
}

void SourceChanges::look_again() {
  if (!repository_) return;
  const probe::Changes changes = probe::changes_since(plan_.facts.source.commit, *repository_);
  names_.insert(changes.tracked.begin(), changes.tracked.end());
  for (const std::string& name : changes.untracked) {
    const fs::path path = *repository_ / to_path(name);
    const auto is_output = [&](const fs::path& folder) {
      return is_within(path, folder) && !is_within(plan_.source, folder);
    };
    if (is_within(path, plan_.source) && std::ranges::none_of(own_folders_, is_output)) names_.insert(name);
  }
}

void SourceChanges::compile_begins() const { write_file(start_of_compile(), ""); }

Findings SourceChanges::build_has_ended(const build::Inputs& inputs,
                                        const std::vector<fs::path>& stale_files) {
  if (!repository_) return {};
  for (const std::string& name : untracked_inputs(plan_, inputs)) names_.insert(name);
  for (const fs::path& file : stale_files) names_.insert(to_text(file.lexically_relative(*repository_)));

  // A command has compiled its copy, so only what is staged from the source itself can have changed under it.
  // CMake may have read anything.
  const bool is_copied = plan_.variant.build_kind() == config::BuildKind::command;
  build::Inputs read = is_copied ? build::Inputs{} : inputs;
  for (const fs::path& file : files_offered_to_stage(plan_, *repository_)) read[file];
  for (const std::string& name : probe::changes_since(plan_.facts.source.commit, *repository_).tracked) {
    if (!is_copied || read.contains(*repository_ / to_path(name))) names_.insert(name);
  }
  return audit::apply_acceptances(note_rewritten(read), plan_.variant.accept);
}

/// git cannot show an edit that has been undone again, as by `git stash` and `git stash pop`.
Findings SourceChanges::note_rewritten(const build::Inputs& read) {
  const fs::path& repository = repository_.value();
  build::Inputs rewritten;
  std::error_code absent;
  for (const auto& [file, digests] : read) {
    if (is_within(file, repository) && changed_since(file, start_of_compile()) &&
        fs::is_regular_file(file, absent))
      rewritten[resolved(file)].insert(digests.begin(), digests.end());
  }
  if (rewritten.empty()) return {};
  const probe::SourceFiles sources = probe::list_source_files(repository, outputs_in_source(plan_, {}));
  const std::set<fs::path> outputs = build::declared_outputs(plan_);
  Findings findings;
  for (const auto& [file, digests] : rewritten) {
    if (!sources.contains(file) || sources.at(file) != probe::Tracking::tracked) continue;
    const std::string name = to_text(file.lexically_relative(repository));
    const std::string now = sha256_file(file);
    const bool is_torn =
        !std::ranges::all_of(digests, [&](const std::string& digest) { return now.starts_with(digest); });
    if (is_torn || (digests.empty() && !outputs.contains(file))) names_.insert(name);
    if (!is_torn) continue;
    findings.push_back(
        {"source-changed",
         "this file changed after a compile had read it, so the release may mix its old text with its new",
         "build again, and leave the source alone until that has ended",
         {name},
         name});
  }
  return findings;
}

}  // namespace cuship::release
