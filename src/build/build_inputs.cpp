#include "build/build_inputs.hpp"

#include "build/configure.hpp"
#include "monitor/compile_names.hpp"
#include "plan/commands.hpp"

namespace cuship::build {
namespace {

enum class Side { outputs, inputs };

/// The paths on one side of each "build OUTPUTS: RULE INPUTS". Ninja escapes a space or a colon with $.
std::set<std::string> paths_in_statements(const std::string& ninja_file, Side wanted) {
  std::set<std::string> names;
  for (const std::string& line : split(ninja_file, "\n")) {
    // CMake calls each of its own files the output of a phony statement, in case that file is deleted.
    if (!line.starts_with("build ") || (wanted == Side::outputs && contains(line, ": phony"))) continue;
    std::string word;
    Side side = Side::outputs;
    for (std::size_t i = 0; i <= line.size(); ++i) {
      if (i < line.size() && line[i] != ' ' && line[i] != ':') {
        word += line[line[i] == '$' ? ++i : i];
        continue;
      }
      if (side == wanted) names.insert(word);
      if (line[i] == ':') side = Side::inputs;
      word.clear();
    }
  }
  return names;
}

/// Ninja keeps the headers that each compile reported, and lists them indented.
void add_headers_known_to_ninja(const plan::Plan& plan, std::set<std::string>& names) {
  const Strings argv = {to_text(plan.facts.programs.ninja.value().path), "-t", "deps"};
  run(plan::command_for(plan, {.argv = argv, .folder = plan.workspace.build()}), [&](std::string_view line) {
    if (line.starts_with(' ')) names.emplace(trim(line));
  });
}

}  // namespace

Inputs inputs_of_build(const plan::Plan& plan, const launcher::LauncherSettings& launcher) {
  std::map<fs::path, std::map<std::string, std::set<std::string>>> by_folder;
  bool records_have_headers = true;
  for (const launcher::CompileRecord& record : launcher::read_records(launcher.records())) {
    auto& names = by_folder[record.folder];
    names[record.source];
    for (const auto& [name, digest] : record.inputs.files) names[name].insert(digest);
    records_have_headers = records_have_headers && !record.inputs.files.empty();
  }
  if (plan.variant.build_kind() == config::BuildKind::cmake) {
    std::set<std::string> names = paths_in_statements(read_ninja_file(plan), Side::inputs);
    if (!records_have_headers) add_headers_known_to_ninja(plan, names);
    for (const std::string& name : names) by_folder[plan.workspace.build()][name];
  }
  Inputs files;
  for (auto& [folder, names] : by_folder) {
    for (auto& [name, digests] : names)
      files[monitor::real_path(launcher.aliases, folder, name)].merge(digests);
  }
  return files;
}

std::set<fs::path> declared_outputs(const plan::Plan& plan) {
  std::set<fs::path> files;
  if (plan.variant.build_kind() != config::BuildKind::cmake) return files;
  for (const std::string& name : paths_in_statements(read_ninja_file(plan), Side::outputs))
    files.insert((plan.workspace.build() / to_path(name)).lexically_normal());
  return files;
}

}  // namespace cuship::build
