#include "build/build_inputs.hpp"

#include "build/configure.hpp"
#include "monitor/compile_names.hpp"
#include "plan/commands.hpp"

namespace cuship::build {
namespace {

/// The paths after the colon of each "build OUTPUTS: RULE INPUTS". Ninja escapes a space or a colon with $.
void add_inputs_of_statements(const std::string& ninja_file, std::set<std::string>& names) {
  for (const std::string& line : split(ninja_file, "\n")) {
    if (!line.starts_with("build ")) continue;
    std::string word;
    bool is_input = false;
    for (std::size_t i = 0; i <= line.size(); ++i) {
      if (i < line.size() && line[i] != ' ' && line[i] != ':') {
        word += line[line[i] == '$' ? ++i : i];
        continue;
      }
      if (is_input) names.insert(word);
      is_input = is_input || line[i] == ':';
      word.clear();
    }
  }
}

/// Ninja keeps the headers that each compile reported, and lists them indented.
void add_headers_known_to_ninja(const plan::Plan& plan, std::set<std::string>& names) {
  const Strings argv = {to_text(plan.facts.programs.ninja.value().path), "-t", "deps"};
  run(plan::command_for(plan, {.argv = argv, .folder = plan.workspace.build()}), [&](std::string_view line) {
    if (line.starts_with(' ')) names.emplace(trim(line));
  });
}

}  // namespace

std::set<fs::path> inputs_of_build(const plan::Plan& plan, const launcher::LauncherSettings& launcher) {
  std::map<fs::path, std::set<std::string>> by_folder;
  bool records_have_headers = true;
  for (const launcher::CompileRecord& record : launcher::read_records(launcher.records())) {
    std::set<std::string>& names = by_folder[record.folder];
    names.insert(record.source);
    for (const auto& [name, digest] : record.inputs.files) names.insert(name);
    records_have_headers = records_have_headers && !record.inputs.files.empty();
  }
  if (plan.variant.build_kind() == config::BuildKind::cmake) {
    add_inputs_of_statements(read_ninja_file(plan), by_folder[plan.workspace.build()]);
    if (!records_have_headers) add_headers_known_to_ninja(plan, by_folder[plan.workspace.build()]);
  }
  std::set<fs::path> files;
  for (const auto& [folder, names] : by_folder) {
    for (const std::string& name : names) files.insert(monitor::real_path(launcher, folder, name));
  }
  return files;
}

}  // namespace cuship::build
