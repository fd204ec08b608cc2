#include "release/source_gates.hpp"

#include "audit/gate_search.hpp"

namespace cuship::release {

audit::Gates gates_of_records(const plan::Plan& plan, const std::vector<CompileRecord>& records) {
  std::vector<plan::CompileCommand> commands;
  for (const CompileRecord& record : records) {
    if (!record.cuda || record.exit_code != 0) continue;
    for (plan::CompileCommand& command : cuda_compiles_in(record.argv, record.folder)) {
      if (!fs::is_directory(command.folder)) command.folder = plan.workspace.build();  // It was temporary.
      commands.push_back(std::move(command));
    }
  }
  audit::Gates gates =
      audit::find_gates(commands, plan.workspace.build(), plan.env, plan.facts.resources.cores);
  // A command may since have removed files, or may have set variables, that its compiles needed.
  for (Finding& finding : gates.findings) finding.severity = Severity::warning;
  return gates;
}

void add_stray_compiles(audit::Gates& gates, const plan::Plan& plan, const Strings& sources) {
  const bool is_command = !plan.variant.commands.empty();
  for (const std::string& source : sources) {
    const fs::path file = to_path(source);
    const fs::path root =
        is_within(file, plan.workspace.build()) ? plan.workspace.build() : plan.project.source;
    gates.searched = false;
    gates.findings.push_back(
        {"gates-incomplete",
         Severity::warning,
         "nvcc compiled this file past cuship's launcher, so any gates in it were not seen",
         std::string(is_command ? "have the build run $NVCC or plain nvcc"
                                : "compile it in an ordinary CMake target") +
             ", or declare its gates with `gates` and accept this finding",
         {is_within(file, root) ? to_text(file.lexically_relative(root)) : source}});
  }
}

}  // namespace cuship::release
